// Whether the camera is well, in a word and if need be a sentence.

import { duration } from "../base/words.js";
import { LOCKED_OUT } from "../panels/health.js";
import { feed } from "./feed.js";

const SLOW_ANSWER_S = 2.5;

/** A file that was played while the tab was hidden is known to have finished only by the refused connection. */
export function health() {
  const { view, error } = feed;
  if (error?.status === 403) return LOCKED_OUT;
  if (view?.is_file && (view.ended || error instanceof TypeError)) return finished(view);
  if (view?.ended) {
    const text = `${duration(feed.silence)} ago. This page goes on when it is back.`;
    return { word: "Stopped", tone: "bad", veil: { title: "edgetrack has stopped", text } };
  }
  if (error || !view || feed.silence > SLOW_ANSWER_S) {
    const title = view ? `No answer for ${duration(feed.silence)}` : "No answer";
    const text = "The board is off, restarting or out of reach. This page goes on when it is back.";
    return error ? { word: "Offline", tone: "bad", veil: { title, text } } : { word: "Connecting", veil: { title } };
  }
  if (feed.isStale) {
    const title = feed.age === null ? "Waiting for the first picture" : `No picture for ${duration(feed.age)}`;
    return { word: "No picture", tone: "bad", veil: { title, text: view.problems.join("; ") } };
  }
  return view.problems.length ? { word: "Problem", tone: "unknown" } : { word: "Live", tone: "good" };
}

function finished({ replay }) {
  const text = replay ? "To see it again:" : "The log was off, so there is no replay.";
  return { word: "Finished", veil: { title: "Finished", text, command: replay } };
}
