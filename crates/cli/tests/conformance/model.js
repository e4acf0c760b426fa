// A stand-in for the model, on the loopback address, in the four dialects that the agents speak.
// It logs every request, and answers those that offer tools with the given calls, one each, and then with text.
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const named = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const plain = (fields) => `data: ${JSON.stringify(fields)}\n\n`;

function messages(call, id, { model }) {
  const block = call ? { type: "tool_use", id, name: call.name, input: {} } : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: "Done." };
  const usage = { input_tokens: 1, output_tokens: 1 };
  return [
    named("message_start", {
      message: { id, type: "message", role: "assistant", model, content: [], usage },
    }),
    named("content_block_start", { index: 0, content_block: block }),
    named("content_block_delta", { index: 0, delta }),
    named("content_block_stop", { index: 0 }),
    named("message_delta", { delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage }),
    named("message_stop"),
  ];
}

function responses(call, id) {
  const item = call
    ? { type: call.arguments ? "function_call" : "custom_tool_call", call_id: id, ...call }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  return [
    named("response.created", { response: { id } }),
    named("response.output_item.done", { item }),
    named("response.completed", { response: { id, usage } }),
  ];
}

function generateContent(call) {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: "Done." };
  return [plain({ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] })];
}

function completions(call, id, { model }) {
  const use = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const said = call
    ? { tool_calls: [{ index: 0, id, type: "function", function: use }] }
    : { content: "Done." };
  const choice = {
    index: 0,
    delta: { role: "assistant", ...said },
    finish_reason: call ? "tool_calls" : "stop",
  };
  return [
    plain({ id, object: "chat.completion.chunk", created: 1, model, choices: [choice] }),
    "data: [DONE]\n\n",
  ];
}

const DIALECTS = [
  [/\/messages(\?|$)/, messages],
  [/\/responses$/, responses],
  [/:streamGenerateContent/, generateContent],
  [/\/chat\/completions$/, completions],
];

export function listen(port, log, calls) {
  let count = 0;
  const server = createServer(async (request, response) => {
    const dialect = DIALECTS.find(([path]) => request.method === "POST" && path.test(request.url))?.[1];
    if (!dialect) return response.writeHead(404).end("{}");
    const body = await json(request);
    appendFileSync(log, `${JSON.stringify(body)}\n`);
    const offersTools = dialect === responses || body.tools?.length > 0;
    const events = dialect(offersTools ? calls.shift() : undefined, `call_${++count}`, body);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(events.join(""));
  });
  return new Promise((resolve) => server.listen(port, "127.0.0.1", resolve));
}
