const $ = (id) => document.getElementById(id);
const SHOWN_EFFECTS = 5;
const OTHER = Symbol();
const LOCAL_COMMA = (1.5).toLocaleString().includes(",");

let token = "";
let models = [];
let model = null;
let fields = [];
// Counts edits, so that an answer to earlier entries is dropped.
let edition = 0;

// Strings become text nodes, so no name is ever read as HTML.
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const labelOf = (name) => new Map(Object.entries(model.labels)).get(name) ?? name;

// The form

class Unreadable extends Error {}

function readNumber(entry, bounds) {
  const bound = entry.replaceAll(" ", "").replace(",", ".").replace("≤", "<=").replace("≥", ">=");
  if (bounds.includes(bound)) return bound;
  const text = entry.trim().replace("−", "-");
  if (!text) return null;
  const number = Number(text.replace(",", "."));
  if (!/^[+-]?(\d+[.,]?\d*|[.,]\d+)$/.test(text) || !Number.isFinite(number)) {
    throw new Unreadable(`Enter a number alone, such as 12 or 1.5${bounds.map((each) => `, or ${each}`).join("")}.`);
  }
  // 1,250 is a thousand times larger in London than in Paris, and 1.250 the reverse.
  if (/^[+-]?[1-9]\d{0,2}[.,]\d{3}$/.test(text) && (text.includes(",") || LOCAL_COMMA)) {
    throw new Unreadable(`This can be read in two ways. Write ${text.replace(/[.,]/, "")}, or ${text}0 for a decimal.`);
  }
  return number;
}

function readDate(control) {
  // A half-typed date has the same value as an empty one.
  if (control.validity.badInput) throw new Unreadable("Complete the date, or clear it.");
  return control.value || null;
}

function optionsOf(input) {
  const choices = input.choices?.length ? input.choices : input.levels;
  if (!choices.length) return [];
  const flag = choices.length === 2 && choices.includes(0) && choices.includes(1);
  const meanings = new Map(Object.entries(input.meanings));
  const ordered = [...choices].sort(input.kind === "text" ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b);
  const options = (flag ? [1, 0] : ordered).map((value) => ({
    value,
    text: meanings.get(String(value)) ?? (flag ? ["No", "Yes"][value] : String(value)),
  }));
  // Rare categories are not listed, and are not the same as unknown.
  const yesOrNo = /^(no,yes|false,true)$/i.test(ordered.join());
  if (input.kind === "text" && !yesOrNo) options.push({ value: OTHER, text: "Another…" });
  return input.nullable ? [...options, { value: null, text: "Unknown" }] : options;
}

function rangeOf({ usual, minimum, maximum, bounds }) {
  const limits = [minimum ?? "up", maximum === null ? "or more" : `to ${maximum}`];
  const limited = minimum !== null || maximum !== null;
  return [
    usual && `Usual: ${usual[0]} to ${usual[1]}.`,
    limited && `Accepted: ${limits.join(" ")}.`,
    bounds.length && `You may also enter ${bounds.join(" or ")}.`,
  ];
}

function buildField(input, position) {
  const id = `field-${position}`;
  const options = optionsOf(input);
  const title = capital(input.label) + (input.unit ? ` (${input.unit})` : "");
  const hints = [!input.nullable && "Required.", ...(options.length || input.kind !== "number" ? [] : rangeOf(input))];
  const notes = [
    element("p", { id: `${id}-hint`, class: "hint" }, hints.filter(Boolean).join(" ")),
    element("p", { id: `${id}-error`, class: "error" }),
  ];
  const other = element("input", { type: "text", class: "other", "aria-label": "Another value", hidden: "" });
  let selected = () => -1;
  const chosen = () => {
    const index = selected();
    if (index < 0) throw new Unreadable(input.nullable ? "Choose an answer, or Unknown." : "Choose an answer.");
    if (options[index].value !== OTHER) return options[index].value;
    if (!other.value.trim()) throw new Unreadable("Write the other value.");
    return other.value.trim();
  };
  let read = chosen;
  let control, node;
  if (options.length && options.length <= 5) {
    const radios = options.map(() => element("input", { type: "radio", name: id }));
    const labels = options.map(({ text }, index) => element("label", { class: "option" }, radios[index], text));
    const parts = [element("legend", {}, title), element("div", { class: "options" }, ...labels), ...notes];
    node = control = element("fieldset", { class: "field", role: "radiogroup" }, ...parts);
    selected = () => radios.findIndex((radio) => radio.checked);
  } else if (options.length) {
    control = element("select", { id }, new Option("Choose…"), ...options.map(({ text }) => new Option(text)));
    selected = () => control.selectedIndex - 1;
  } else if (input.kind === "date") {
    control = element("input", { id, type: "date", max: "9999-12-31" });
    read = () => readDate(control);
  } else {
    // A browser's number box drops a comma that it does not expect, and a phone's decimal pad has no minus or <.
    const pad = input.kind === "number" && (input.minimum ?? -1) >= 0 && !input.bounds.length;
    control = element("input", { id, type: "text", inputmode: pad ? "decimal" : "text", spellcheck: "false" });
    read = () => (input.kind === "number" ? readNumber(control.value, input.bounds) : control.value.trim() || null);
  }
  node ??= element("div", { class: "field" }, element("label", { for: id }, title), control, ...notes);
  if (options.some(({ value }) => value === OTHER)) notes[0].before(other);
  control.setAttribute("aria-describedby", notes.map((note) => note.id).join(" "));
  control.setAttribute("aria-required", !input.nullable);
  const mark = (message) => {
    notes[1].textContent = message;
    control.ariaInvalid = message ? "true" : null;
  };
  node.addEventListener("input", () => {
    mark("");
    other.hidden = options[selected()]?.value !== OTHER;
  });
  return { input, node, read, mark };
}

function readPatient() {
  const entries = [];
  const problems = [];
  for (const { input, read } of fields) {
    try {
      const value = read();
      if (value === null && !input.nullable) throw new Unreadable("Enter a value: the model needs it.");
      entries.push([input.name, value]);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      problems.push({ field: input.name, message: error.message });
    }
  }
  return { patient: Object.fromEntries(entries), problems };
}

// The service's messages begin with a column's name, where the clinician knows its label.
function inWords(message) {
  const names = Object.keys(model.labels).filter((name) => message.startsWith(`${name} `));
  const [name] = names.sort((a, b) => b.length - a.length);
  return capital(name ? labelOf(name) + message.slice(name.length) : message);
}

function showProblems(problems) {
  const words = (some) => some.map(({ message }) => inWords(message)).join(" ");
  for (const { input, mark } of fields) mark(words(problems.filter(({ field }) => field === input.name)));
  tell(words(problems.filter(({ field }) => !fields.some(({ input }) => input.name === field))));
  const first = $("fields").querySelector("[aria-invalid]");
  (first?.querySelector("input") ?? first)?.focus();
}

function tell(message) {
  $("notice").textContent = message;
  if (message) $("notice").focus();
}

// The result

function percent(risk) {
  if (risk < 0.001) return "under 0.1%";
  return risk > 0.999 ? "over 99.9%" : `${(100 * risk).toFixed(1)}%`;
}

// Counted from the percentage as it is shown, so that the two agree. Nobody is told that an outcome is certain.
function drawPeople(id, risk) {
  const share = Number((100 * risk).toFixed(1));
  const count = share < 1 ? 0.5 : share > 99 ? 99.5 : Math.round(share);
  const kind = (index) => (index + 1 <= count ? "affected" : index < count ? "affected partly" : "");
  $(id).replaceChildren(...Array.from({ length: 100 }, (_, index) => element("span", { class: kind(index) })));
  return element("strong", {}, `${share < 1 ? "Fewer than 1" : share > 99 ? "More than 99" : `About ${count}`} in 100`);
}

function drawEffects(id, effects, largest, patient) {
  const items = effects.slice(0, SHOWN_EFFECTS).map(([name, size]) => {
    const bar = element("span", { class: "bar" });
    bar.style.width = `${(100 * Math.abs(size)) / largest}%`;
    return element("li", {}, element("span", {}, capital(labelOf(name)) + entryOf(name, patient)), bar);
  });
  const rest = effects.length - items.length;
  $(id).replaceChildren(...items, ...(rest ? [element("li", { class: "hint" }, `and ${rest} weaker`)] : []));
  $(id).parentElement.hidden = !items.length;
}

function entryOf(name, patient) {
  const input = model.inputs.find((each) => each.name === name);
  if (!input) return "";
  const option = optionsOf(input).find(({ value }) => value === patient[name]);
  return `: ${patient[name] === null ? "unknown" : (option?.text ?? `${patient[name]} ${input.unit}`.trim())}`;
}

function showResult({ risk, group, warnings, contributions }, patient) {
  $("risk-of").textContent = `${model.preview ? "Preview: " : ""}${capital(model.risk_of)}`;
  $("percent").textContent = percent(risk);
  const side = group === "higher" ? "at or above" : "below";
  $("group").textContent = group ? `${capital(group)}-risk group: ${side} ${percent(model.threshold)}.` : "";
  $("frequency").replaceChildren(drawPeople("people", risk), " people like this patient are expected to have this outcome.");
  const average = ` is the average in the model's cohort (${percent(model.average_risk)}).`;
  $("average").replaceChildren(drawPeople("cohort", model.average_risk), average);
  $("warnings").replaceChildren(...warnings.map((warning) => element("li", {}, inWords(warning))));
  $("cautions").hidden = !warnings.length;
  const effects = Object.entries(contributions).sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));
  const largest = Math.abs(effects[0]?.[1]);
  drawEffects("raised", effects.filter(([, size]) => size > 1e-6), largest, patient);
  drawEffects("lowered", effects.filter(([, size]) => size < -1e-6), largest, patient);
  $("waiting").hidden = true;
  $("result").hidden = false;
  $("headline").focus();
}

function clearResult() {
  edition += 1;
  $("result").hidden = true;
  $("waiting").hidden = false;
  tell("");
}

function showModel(next) {
  clearResult();
  // Entries outlive a new version only if it asks exactly the same questions.
  const questions = (each) => JSON.stringify([each.model, each.inputs.map((input) => ({ ...input, usual: null }))]);
  if (!model || questions(model) !== questions(next)) {
    fields = next.inputs.map(buildField);
    $("fields").replaceChildren(...fields.map(({ node }) => node));
  }
  model = next;
  const population = model.population.length ? `Only for patients ${model.population.join("; ")}.` : "";
  document.title = $("title").textContent = capital(model.risk_of);
  $("population").textContent = population;
  $("preview").hidden = !model.preview;
  const facts = [
    ["Model", `${model.model}, version ${model.version}${model.preview ? " (preview)" : ""}`],
    ["Population", population || "The study set no conditions."],
    ["Validation", capital(model.validation ?? "")],
  ].filter(([, text]) => text);
  $("about").replaceChildren(...facts.flatMap(([term, text]) => [element("dt", {}, term), element("dd", {}, text)]));
}

// The service

async function ask(path, body) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  try {
    const method = body ? "POST" : "GET";
    const signal = AbortSignal.timeout(30000);
    const response = await fetch(path, { method, headers, body: JSON.stringify(body), cache: "no-store", signal });
    return { status: response.status, data: response.ok || response.status === 422 ? await response.json() : null };
  } catch {
    return { status: 0 };
  }
}

function showFailure(status) {
  if (status !== 401) return tell(`The service ${status ? `failed (${status})` : "did not answer"}. Try again shortly.`);
  tell(token ? "That token was not accepted." : "");
  token = "";
  $("calculator").hidden = $("picker").hidden = true;
  $("unlock").hidden = false;
  $("token").focus();
}

async function loadModels() {
  const { status, data } = await ask("models");
  if (status !== 200) return showFailure(status);
  models = data.models;
  $("unlock").hidden = true;
  $("calculator").hidden = !models.length;
  $("picker").hidden = models.length < 2;
  if (!models.length) return tell("No model is being served.");
  $("model").replaceChildren(...models.map((each) => new Option(`${capital(each.risk_of)} (${each.model})`)));
  $("model").selectedIndex = Math.max(0, models.findIndex((each) => each.model === model?.model));
  showModel(models[$("model").selectedIndex]);
  return true;
}

async function calculate() {
  clearResult();
  const { patient, problems } = readPatient();
  showProblems(problems);
  if (problems.length) return;
  const asked = edition;
  const path = `models/${encodeURIComponent(model.model)}/predict`;
  const { status, data } = await ask(path, { patients: [patient], explain: true });
  if (asked !== edition) return;
  const otherInputs = status === 422 && data.detail.some(({ rule }) => rule === "unknown" || rule === "required");
  if (status === 404 || otherInputs || (status === 200 && data.version !== model.version)) {
    if (await loadModels()) tell("The model has changed since this page was opened. Check the form and calculate again.");
  } else if (status === 200) showResult(data.predictions[0], patient);
  else if (status === 422) showProblems(data.detail);
  else showFailure(status);
}

// A half-typed date fires no input event, so its keys are watched too.
$("patient").addEventListener("keydown", ({ target, key }) => {
  if (target.type === "date" && /^(\d|Backspace|Delete|ArrowUp|ArrowDown)$/.test(key)) clearResult();
});
$("patient").addEventListener("input", clearResult);
$("patient").addEventListener("reset", () => {
  clearResult();
  showProblems([]);
  for (const box of $("fields").querySelectorAll(".other")) box.hidden = true;
  $("fields").querySelector("input, select").focus();
});
$("patient").addEventListener("submit", (event) => {
  event.preventDefault();
  calculate();
});
$("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  token = $("token").value.trim();
  $("unlock").reset();
  loadModels();
});
$("model").addEventListener("change", () => showModel(models[$("model").selectedIndex]));
// The Back button would otherwise bring back the token, the last patient and their risk.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
loadModels();
