// Reads a file by its index, as Foxglove and Lichtblick do, and prints its channels and messages as JSON.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [modules, path] = process.argv.slice(2);
const require = createRequire(`${modules}/`);
const { McapIndexedReader } = require("@mcap/core");
const { decompress } = require("fzstd");

const bytes = readFileSync(path);
const readable = {
  size: async () => BigInt(bytes.length),
  read: async (offset, size) => bytes.subarray(Number(offset), Number(offset + size)),
};
const reader = await McapIndexedReader.Initialize({ readable, decompressHandlers: { zstd: (packed) => decompress(packed) } });
const parse = (data) => JSON.parse(new TextDecoder().decode(data));
const topics = {};
for (const { topic, messageEncoding, schemaId } of reader.channelsById.values()) {
  const schema = reader.schemasById.get(schemaId);
  topics[topic] = { encodings: [messageEncoding, schema.encoding], schema: parse(schema.data), messages: [] };
}
for await (const { channelId, data } of reader.readMessages()) {
  topics[reader.channelsById.get(channelId).topic].messages.push(parse(data));
}
console.log(JSON.stringify(topics));
