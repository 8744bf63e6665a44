// Requests to the studio's server. A refusal is thrown as an Error with the server's own words.

const STOPPED = `The studio has stopped. Start it with --port ${location.port}, and open its new address in this tab.`;

export async function fetchFrom(path, body) {
  const headers = { "X-Studio-Key": location.hash.slice(1), "Content-Type": "application/json" };
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(`api/${path}`, { headers, ...options }).catch(() => {
    throw new Error(STOPPED);
  });
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error), { isConflict: response.status === 409 });
}

export const ask = async (path, body) => (await fetchFrom(path, body)).json();

// Answers may overtake each other. This asker gives null for any but its latest question.
export function latestOnly(path) {
  let asked = 0;
  return async (body) => {
    const number = ++asked;
    const answer = await ask(path, body).catch((error) => {
      if (number === asked) throw error;
    });
    return number === asked ? answer : null;
  };
}
