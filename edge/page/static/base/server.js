// Asking the server, which answers with a line of JSON and then perhaps a JPEG.

import { complain } from "./toast.js";

const GET_TIMEOUT_MS = 25000;
const POST_TIMEOUT_MS = 60000;
const NEWLINE = 10;

/** Parameters that are null or empty are left out. A refusal throws its reason, with its HTTP `status`. */
export function ask(path, parameters = {}, timeoutMs = GET_TIMEOUT_MS) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return request(`${path}?${new URLSearchParams(given)}`, { signal: AbortSignal.timeout(timeoutMs) });
}

/** Sends what the person asked for. If that fails they are told, and it gives null. */
export async function send(path, body) {
  const options = { method: "POST", body: JSON.stringify(body), signal: AbortSignal.timeout(POST_TIMEOUT_MS) };
  try {
    return await request(path, options);
  } catch (error) {
    complain(reasonFor(error));
    return null;
  }
}

export function reasonFor(error) {
  if (!error.status) return "There was no answer from edgetrack.";
  const reason = error.message.replace(/^(?!edgetrack)[a-z]/, (letter) => letter.toUpperCase());
  return reason.endsWith(".") ? reason : `${reason}.`;
}

async function request(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  const bytes = new Uint8Array(await response.arrayBuffer());
  const end = bytes.indexOf(NEWLINE);
  const answer = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  if (end + 1 < bytes.length) {
    answer.picture = await createImageBitmap(new Blob([bytes.subarray(end + 1)])).catch(() => undefined);
  }
  return answer;
}
