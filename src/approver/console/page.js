// The console's behaviour. Text from agents only ever becomes textContent.

const TOKEN = new URLSearchParams(location.search).get("token");
const STATUS_WORDS = { approved: "Approved", rejected: "Rejected", expired: "Expired", consumed: "Ran" };
const BUDGET_WORDS = { objects_touched: "Objects", deletions: "Deletions", external_sends: "Outbound" };
// After a card leaves, another one's buttons can slide under the pointer.
const SETTLE_MS = 600;

const byId = (id) => document.getElementById(id);
let announced = null;
let toastTimer;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function fromTemplate(name) {
  const root = byId(`${name}-template`).content.firstElementChild.cloneNode(true);
  const slots = [...root.querySelectorAll("[data-slot]")].map((slot) => [slot.dataset.slot, slot]);
  return [root, Object.fromEntries(slots)];
}

function show(target, text) {
  if (target.textContent !== (text ?? "")) target.textContent = text ?? "";
  target.hidden = !text;
}

function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 5000);
}

async function api(path, body) {
  const headers = { Authorization: `Bearer ${TOKEN}`, "Content-Type": "application/json" };
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The console has stopped. Run reeflex-mcp console again, and open its new link.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function fillCall(slots, hold) {
  slots.tool.textContent = hold.tool;
  slots.warnings.append(...hold.warnings.map((warning) => element("p", warning, "notice")));
  for (const { name, text, is_json } of hold.arguments) {
    slots.arguments.append(element("dt", name), element("dd", text, is_json ? "json" : ""));
  }
}

function holdCard(hold) {
  const [card, slots] = fromTemplate("hold");
  fillCall(slots, hold);
  card.setAttribute("aria-label", `${hold.tool} on ${hold.upstream}`);
  for (const field of ["upstream", "environment", "why", "rule"]) slots[field].textContent = hold[field];
  if (hold.target) slots.upstream.append(`: ${hold.target}`);
  slots.environment.classList.toggle("bad", hold.environment === "production");
  slots.agent.textContent = hold.on_behalf_of ? `${hold.agent}, on behalf of ${hold.on_behalf_of}` : hold.agent;
  slots.effect.append(...hold.effect.map((word) => element("span", word, "chip")));
  slots.id.textContent = `Hold ${hold.id}`;
  slots.left.dateTime = hold.expires;
  for (const button of card.querySelectorAll("button")) {
    button.addEventListener("click", () => resolve(hold, button, card, slots));
  }
  return card;
}

async function resolve(hold, button, card, slots) {
  if (card.ariaBusy === "true" || button.ariaDisabled === "true") return;
  card.ariaBusy = "true";
  try {
    const done = await api("/api/resolve", { id: hold.id, decision: button.value, reason: slots.reason.value });
    toast(`${STATUS_WORDS[done.status]} ${hold.tool} on ${hold.upstream}`);
  } catch (error) {
    show(slots.failure, error.message);
    // The card may be about to leave, because someone else decided first.
    toast(`Not recorded: ${error.message}`);
    card.ariaBusy = "false";
  }
}

function recentRow(hold) {
  const [row, slots] = fromTemplate("recent");
  fillCall(slots, hold);
  const time = new Date(hold.decided ?? hold.expires).toLocaleTimeString([], { timeStyle: "short" });
  slots.line.textContent = [hold.upstream, hold.decided_by?.replace(/^human:/, ""), time].filter(Boolean).join(" · ");
  slots.status.textContent = STATUS_WORDS[hold.status];
  slots.status.classList.add({ rejected: "bad", expired: "plain" }[hold.status] ?? "good");
  show(slots.reason, hold.reason && `“${hold.reason}”`);
  return row;
}

function sessionRow({ session, budgets }) {
  const row = element("div", "", "session");
  row.append(Object.assign(element("h3", session), { title: session }));
  for (const { name, used, limit } of budgets) {
    const [line, slots] = fromTemplate("budget");
    const share = used && used / limit;
    slots.name.textContent = BUDGET_WORDS[name] ?? name.replace("money ", "");
    slots.figure.textContent = `${used.toLocaleString()} / ${limit.toLocaleString()}`;
    slots.bar.value = Math.min(share, 1);
    slots.bar.ariaLabel = `${slots.name.textContent}: ${slots.figure.textContent}`;
    line.classList.add(share > 1 ? "over" : share >= 0.8 ? "near" : "within");
    row.append(line);
  }
  return row;
}

// Keeps the rows that are still wanted, with their focus and typed text. Returns whether any left.
function reconcile(list, holds, build) {
  const keyOf = (hold) => `${hold.id} ${hold.status}`;
  const wanted = new Set(holds.map(keyOf));
  const leaving = [...list.children].filter((row) => !wanted.has(row.dataset.key));
  for (const row of leaving) {
    // Focus goes to a card, never to a button that a second key press would trigger.
    if (row.contains(document.activeElement)) (row.nextElementSibling ?? byId("waiting")).focus();
    row.remove();
  }
  const kept = new Map([...list.children].map((row) => [row.dataset.key, row]));
  holds.forEach((hold, index) => {
    const row = kept.get(keyOf(hold)) ?? build(hold);
    row.dataset.key = keyOf(hold);
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
  });
  return leaving.length > 0;
}

function settle() {
  const buttons = byId("pending").querySelectorAll("button");
  buttons.forEach((button) => (button.ariaDisabled = "true"));
  setTimeout(() => buttons.forEach((button) => (button.ariaDisabled = null)), SETTLE_MS);
}

function announce(pending) {
  const arrived = announced ? pending.filter((hold) => !announced.has(hold.id)) : [];
  announced = new Set(pending.map((hold) => hold.id));
  if (arrived.length === 0) return;
  const { tool, upstream, environment, id } = arrived.at(-1);
  const title = arrived.length === 1 ? "A call is waiting for approval" : `${arrived.length} calls are waiting for approval`;
  toast(title);
  if (window.Notification?.permission !== "granted") return;
  // No arguments: notifications show on locked screens.
  const notification = new Notification(title, { body: `${tool} on ${upstream} (${environment})`, tag: id });
  notification.onclick = () => window.focus();
}

function tick() {
  for (const time of byId("pending").querySelectorAll("time")) {
    const seconds = Math.max(0, Math.floor((Date.parse(time.dateTime) - Date.now()) / 1000));
    const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
    time.textContent = `${hours ? `${hours}h ${minutes}m` : `${minutes}m ${seconds % 60}s`} left`;
    time.classList.toggle("soon", seconds < 300);
  }
}

function showConnection(problem) {
  show(byId("problem"), problem);
  byId("connection").textContent = problem ? "Not live" : "Live";
  byId("connection").className = `badge ${problem ? "bad" : "good"}`;
}

function render({ core, approver, board }) {
  const { pending, pending_total, observed, recent, bundled, problem } = board;
  document.title = pending_total ? `(${pending_total}) Approvals` : "Approvals";
  byId("identity").replaceChildren("Deciding as ", element("b", approver), ` on ${core}`);
  showConnection(problem);
  byId("count").textContent = pending_total;
  byId("idle").hidden = pending_total > 0 || Boolean(problem);
  if (reconcile(byId("pending"), pending, holdCard)) settle();
  reconcile(byId("recent"), recent, recentRow);
  const older = pending_total - pending.length;
  const notes = [older && `${older} older calls are waiting too.`, observed && `${observed} from observe mode not shown.`];
  show(byId("unshown"), older || observed ? `${notes.filter(Boolean).join(" ")} See reeflex-mcp holds list --all.` : null);
  byId("frozen").hidden = !bundled?.frozen;
  byId("budgets").hidden = !bundled;
  byId("sessions").replaceChildren(...(bundled?.sessions ?? []).map(sessionRow));
  tick();
  announce(pending);
}

function moveBetweenCalls(event) {
  const step = { j: 1, k: -1 }[event.key];
  if (!step || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
  const cards = [...byId("pending").children];
  const current = cards.findIndex((card) => card.contains(document.activeElement));
  cards[current < 0 ? 0 : current + step]?.focus();
}

async function follow() {
  for (let version = ""; ; ) {
    try {
      const state = await api(`/api/board?version=${version}`);
      version = state.board.version;
      render(state);
    } catch (error) {
      version = "";
      showConnection(error.message);
      await new Promise((retry) => setTimeout(retry, 2000));
    }
  }
}

byId("notify").hidden = window.Notification?.permission !== "default";
byId("notify").addEventListener("click", async () => {
  byId("notify").hidden = (await Notification.requestPermission()) !== "default";
});
document.addEventListener("keydown", moveBetweenCalls);
setInterval(tick, 1000);
follow();
