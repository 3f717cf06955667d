// Requests to the server. Their addresses are relative, so each carries the page's token.

export async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("vseg review is not running. Start it again, and open its new address.");
  });
  if (response.ok) return response;
  const message = await response.text();
  throw new Error(message.charAt(0).toUpperCase() + message.slice(1));
}

export const get = async (path) => (await request(path)).json();

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}
