// Stamps are nanoseconds. They arrive as text and become BigInts, since a Number would round them.

const STAMP_KEYS = new Set(["start", "end", "stamp", "since", "until", "t"]);

async function request(address, options) {
  let response, text;
  try {
    response = await fetch(address, options);
    text = await response.text();
  } catch {
    throw Object.assign(new Error("The viewer's server does not reply. Is `envqa view` still running?"), { status: 0 });
  }
  const body = JSON.parse(text, (key, value) => (STAMP_KEYS.has(key) && typeof value === "string" ? BigInt(value) : value));
  if (!response.ok) throw Object.assign(new Error(body.error), { status: response.status });
  return body;
}

export const get = (name, parameters = {}) => request(`api/${name}?${new URLSearchParams(parameters)}`);

export const frameAddress = (id, { small = false } = {}) => `api/frame?${new URLSearchParams({ id, ...(small && { small }) })}`;

/** The reply has a ticket, and the answer too if that was quick. */
export const ask = (question) =>
  request("api/ask", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(question) });

export async function answerTo(ticket) {
  for (;;) {
    const { answer } = await get("answer", { ticket });
    if (answer) return answer;
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
}
