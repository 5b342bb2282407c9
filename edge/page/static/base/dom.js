// Making and updating elements. Text from the board only ever becomes a text node, never markup.

export const $ = (id) => document.getElementById(id);
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick });
}

/** Text that is the same is left alone, so that it can be selected and is not read aloud again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function setPill(node, text, tone = text) {
  setText(node, text);
  node.className = `pill ${tone}`;
}

/**
 * Brings a list up to date, keeping the rows that stay.
 * With `hold`, no row moves: one whose item has gone stays with the class "gone", and new ones go last.
 */
export function fill(list, items, { key, create, update = () => {}, hold = false }) {
  const old = new Map([...list.children].map((row) => [row.dataset.key, row]));
  const rows = items.map((item) => {
    const name = JSON.stringify(key(item));
    const row = old.get(name) ?? create(item);
    old.delete(name);
    row.dataset.key = name;
    row.classList.remove("gone");
    update(row, item);
    return row;
  });
  if (hold) {
    old.forEach((row) => row.classList.add("gone"));
    list.append(...rows.filter((row) => !row.isConnected));
    return;
  }
  old.forEach((row) => row.remove());
  rows.forEach((row, index) => {
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
  });
  while (list.children.length > rows.length) list.lastChild.remove();
}

export function fillWithText(list, texts, tag = "li") {
  fill(list, [...new Set(texts)], { key: (text) => text, create: (text) => element(tag, "", text) });
}

/** `options` are pairs of a value and its text. */
export function fillSelect(select, options, chosen, hold = false) {
  fill(select, options, {
    key: ([value]) => value,
    create: ([value]) => new Option("", value),
    update: (option, [, text]) => setText(option, text),
    hold,
  });
  if (select.value !== String(chosen)) select.value = chosen;
}

/** A tab that nobody sees asks for nothing, and then costs the board nothing. */
export async function untilVisible() {
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}
