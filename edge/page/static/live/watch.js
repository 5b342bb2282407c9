// The Watch tab: today's counts, the latest event, the targets, Drop, and the switch for picking up.

import { $, element, fill, setPill, setText } from "../base/dom.js";
import { oneAtATime } from "../base/taps.js";
import { complain, tell } from "../base/toast.js";
import { ago, joined, whose } from "../base/words.js";
import { titleOf } from "../panels/entry-row.js";
import { showTargets } from "../panels/targets.js";
import { directionsOf } from "../picture/geometry.js";
import { command, feed } from "./feed.js";
import { letGo, pick, pickedTarget, showPick } from "./pick.js";

const SWITCH_SETTLES_MS = 1500; // a view that was already on its way still has the old state
let switchedAt = 0;

export function startWatch({ play, redraw }) {
  $("latest").onclick = () => play(feed.view.latest);
  $("mark-target").onchange = ({ target }) => {
    pick(target.value === "" ? null : Number(target.value));
    redraw();
  };
  $("targets").dataset.empty = "None. To choose one, press Follow and drag a box.";
  $("drop").onclick = oneAtATime(drop);
  $("pick-up").onchange = switchPickUp;
}

export function showWatch(view) {
  showPick(view);
  showTargets(view, pickedTarget(), pick);
  showCounts(view);
  showLatest(view);
  const isThere = view.targets.some(({ id }) => id === pickedTarget());
  setText($("drop"), isThere ? `Drop #${pickedTarget()}` : "Drop");
  $("drop").disabled = Boolean(feed.error) || !view.targets.length || Boolean(pickedTarget() && !isThere);
  $("pick-up").disabled = Boolean(feed.error);
  if (Date.now() - switchedAt > SWITCH_SETTLES_MS) $("pick-up").checked = view.pick_up.on;
}

/** What is being followed, and how things come to be. */
export function summaryOf({ targets, pick_up: pickUp }) {
  const seen = targets.filter(({ state }) => state === "tracking").length;
  const lost = targets.length - seen;
  const what = { motion: "whatever moves", detector: pickUp.classes?.join(", "), caller: "what your program detects" };
  return joined(
    `Following ${seen || "nothing"}`,
    lost && `${lost} lost`,
    pickUp.on ? `picks up ${what[pickUp.by]}` : "pick-up is off",
  );
}

async function drop() {
  const target = pickedTarget();
  if (!target) return complain("First tap the target, in the picture or in the list.");
  if (!(await command("drop", { target }))) return;
  letGo();
  tell(`Dropped #${target}. To have it back, draw a box around it.`);
}

async function switchPickUp() {
  const on = $("pick-up").checked;
  switchedAt = Infinity;
  const answer = await command("acquire", { on });
  switchedAt = answer ? Date.now() : 0;
  if (answer) tell(on ? "Pick-up is on." : "Nothing new is picked up, until you switch it on or edgetrack restarts.");
}

function showCounts({ zones, counts, is_file: isFile, is_counted: isCounted }) {
  setText($("counts-title"), isFile ? "This run" : isCounted ? "Today" : "Today · still counting");
  fill(
    $("counts"),
    zones.filter((zone) => !zone.ignore),
    {
      key: ({ name }) => name,
      create: ({ name }) =>
        element("li", "row", element("span", "name", name), element("span", "counts"), element("span", "pill")),
      update: (row, zone) => {
        const ways = zone.line ? directionsOf(zone.points, zone.inward).map(({ name }) => name) : ["enter"];
        const counted = Object.hasOwn(counts, zone.name) ? counts[zone.name] : {};
        fill(row.children[1], [...new Set([...ways, ...Object.keys(counted)])], {
          key: (way) => way,
          create: (way) => element("span", "", element("b", ""), way === "enter" ? " entered" : ` ${way}`),
          update: (node, way) => setText(node.firstChild, (counted[way] ?? 0).toLocaleString()),
        });
        setPill(row.lastChild, zone.state);
      },
    },
  );
}

function showLatest({ latest, now }) {
  const [name, time] = $("latest").children;
  setText(name, latest ? joined(titleOf(latest), whose(latest.target)) : "No new event");
  setText(time, latest ? ago(now + feed.silence - latest.wall) : "");
  $("latest").disabled = !latest;
}
