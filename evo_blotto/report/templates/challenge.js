// What the pages of all games share. Python plays, and checks every value.
const element = (id) => document.getElementById(id);
let served = "";

function made(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function complain(text) {
  element("message").textContent = text && `${text[0].toUpperCase()}${text.slice(1)}.`;
}

// The server's answer, or else null and a message on the page.
async function ask(action, body = {}) {
  try {
    const headers = { "Content-Type": "application/json", Simulation: served };
    const response = await fetch(action, { method: "POST", headers, body: JSON.stringify(body) });
    const answer = await response.json();
    complain(response.status === 409 ? "the game has been started anew. Reload the page" : (answer.error ?? ""));
    return response.ok ? answer : null;
  } catch {
    complain(`the game doesn't answer. Start evo-blotto challenge again with --port ${location.port}, and reload the page`);
    return null;
  }
}

async function openScene() {
  const scene = await ask("state");
  if (!scene) return null;
  served = scene.id;
  document.title = element("title").textContent = `You against ${scene.opponent}`;
  element("about").textContent = scene.about;
  return scene;
}
