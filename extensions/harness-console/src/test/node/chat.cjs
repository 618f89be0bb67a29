// Holds a conversation with the endpoint that is its argument, approves the one call, and prints what the client has.
const { HttpAgent } = require('@ag-ui/client');

const describe = (call) => `${call.function.name} ${call.function.arguments}`;

async function main() {
  const agent = new HttpAgent({ url: process.argv[2], headers: { Authorization: `Bearer ${process.env.TOKEN}` } });
  let streamed = '';
  agent.subscribe({ onTextMessageContentEvent: ({ event }) => void (streamed += event.delta) });

  agent.addMessage({ id: 'first', role: 'user', content: 'I am locked out' });
  await agent.runAgent();
  const [interrupt] = agent.pendingInterrupts;
  const asked = agent.messages.flatMap((message) => message.toolCalls ?? []).find((call) => call.id === interrupt.toolCallId);
  await agent.runAgent({ resume: [{ interruptId: interrupt.id, status: 'resolved', payload: { approved: true } }] });
  agent.addMessage({ id: 'second', role: 'user', content: 'Thanks' });
  await agent.runAgent();

  const messages = agent.messages.map((message) => `${message.role}: ${message.toolCalls?.map(describe) ?? message.content}`);
  console.log(JSON.stringify({ asked: describe(asked), streamed, messages }));
}

main();
