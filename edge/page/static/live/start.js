// The live page: ties its parts together, and shows each new view in the tab that is open.

import { $, setText } from "../base/dom.js";
import { onGesture } from "../base/gestures.js";
import { currentTab, showBar, startTabs } from "../base/place.js";
import { hint } from "../base/toast.js";
import { joined, sourceName } from "../base/words.js";
import { showHealth } from "../panels/health.js";
import { showZones } from "../panels/zone-list.js";
import { hideHandles } from "../picture/sketch.js";
import { canvas, shapeScreen, showOnStage } from "../picture/stage.js";
import { asKnown, feed, watch } from "./feed.js";
import { arm, followTool, startFollow } from "./follow.js";
import { health } from "./health.js";
import * as lookBack from "./look-back.js";
import { startMarks } from "./marks.js";
import { pickedTarget } from "./pick.js";
import { drawSight, showSightKey, startSight } from "./sight.js";
import { showWatch, startWatch, summaryOf } from "./watch.js";
import { editZone, showZoneForm, startZones, zoneTool } from "./zones.js";

const TICK_MS = 500; // ages count on while no view comes
const GESTURES = ["press", "tap", "start", "move", "end", "cancel"];

const toolInUse = () => (lookBack.isPlaying() || !feed.view ? {} : currentTab() === "setup" ? zoneTool : followTool);

export function start() {
  startFollow(redraw);
  startZones(redraw);
  startSight(redraw);
  startMarks();
  lookBack.startLookBack(redraw);
  const openTab = startTabs(["watch", "history", "setup"], (name) => {
    lookBack.goLive();
    arm(false);
    if (name === "history") lookBack.openHistory();
  });
  const play = (entry) => {
    openTab("history");
    lookBack.play(entry);
  };
  startWatch({ play, redraw });
  const handOn = (name) => [name, (...events) => toolInUse()[name]?.(...events)];
  onGesture(canvas, Object.fromEntries(GESTURES.map(handOn)));
  setInterval(() => feed.silence * 1000 > TICK_MS && !document.hidden && redraw(), TICK_MS);
  watch(redraw, lookBack.isPlaying);
}

function redraw() {
  if (!feed.view) return feed.error && showHealth(health());
  const [view, tool] = [asKnown(feed.view), toolInUse()];
  showHeader(view);
  showWatch(view);
  showZones(view.zones, editZone);
  showZoneForm();
  showSightKey(view);
  lookBack.showHistoryNote(view);
  $("private").hidden = !view.is_private;
  $("follow").disabled = $("mark").disabled = feed.isStale;
  $("screen").classList.toggle("playback", lookBack.isPlaying());
  $("screen").classList.toggle("takes-touch", Boolean(tool.takesTouch));
  showBar(barFor(tool));
  if (!tool.sketch) hideHandles();
  hint(lookBack.isPlaying() ? lookBack.showPlayback() : showLive(view, tool));
}

function showHeader(view) {
  setText($("source"), joined(sourceName(view.source), view.size.join("×")));
  setText($("rate"), feed.isStale || !view.fps ? "" : `${Math.round(view.fps)} fps`);
  setText(document.querySelector("title"), joined(sourceName(view.source), "edgetrack"));
  shapeScreen(view.size);
}

/** Gives the hint that goes with it. */
function showLive(view, tool) {
  const zones = view.zones.filter(({ name }) => name !== tool.hiddenZone);
  const layers = [drawSight, tool.draw, () => tool.sketch?.showHandles()];
  const notices = feed.isStale ? [] : view.problems;
  showOnStage(tool.heldView ?? { ...view, zones }, { picked: pickedTarget(), notices, layers });
  showHealth(health());
  return tool.hint || (feed.isStale ? "" : summaryOf(view));
}

function barFor(tool) {
  if (lookBack.isPlaying()) return "player-bar";
  if (tool === zoneTool) return tool.sketch ? "sketch-bar" : "setup-bar";
  return "watch-bar";
}
