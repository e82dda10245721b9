/* The row of controls above a flame graph. */

/** @param {FlameView} view */
function flameAddSearch(view) {
  const input = make(view.parts.controls, "input");
  input.type = "search";
  input.placeholder = "Search functions";
  input.setAttribute("aria-label", "Search functions, images and files; Enter shows only their stacks");
  input.oninput = () => flameSearch(view, input.value.trim());
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || !view.matches.size) return;
    event.preventDefault();
    flameNarrow(view, `\u201c${view.query}\u201d`, view.matches);
  };
}

/** @param {FlameView} view */
function flameAddDetail(view) {
  const select = make(view.parts.controls, "select");
  select.setAttribute("aria-label", "Frames to show");
  select.add(new Option("Boilerplate folded", "folded"));
  select.add(new Option("App code only", "app"));
  select.add(new Option("Every frame", "all"));
  select.onchange = () => {
    view.detail = select.value;
    flameRebuild(view);
  };
}

const FLAME_THREAD_GROUPS = { running: "Other busy threads", waiting: "Only waiting", idle: "Idle", kernel: "Only in the kernel" };

/**
 * @param {FlameView} view
 * @param {FlameStack[]} stacks Of one thread.
 * @returns {{state: keyof typeof FLAME_THREAD_GROUPS, busy: number, running: number}}
 */
function flameThreadWork({ symbols }, stacks) {
  const busy = flameSum(stacks.filter((stack) => !stack.idle));
  const running = flameSum(stacks.filter((stack) => !stack.idle && !stack.waits));
  /* The kernel's frames are not read, so its threads have none. */
  if (stacks.every((stack) => !stack.frames.length)) return { state: "kernel", busy, running };
  /* One that never leaves a single system call, such as `read`, is parked in it. */
  const [{ frames }] = stacks;
  const isParked = stacks.length === 1 && symbols[frames[frames.length - 1]].image === "libsystem_kernel.dylib";
  if (running && !isParked) return { state: "running", busy, running };
  return { state: busy ? "waiting" : "idle", busy, running };
}

/**
 * The first thread and the culprit's lead. Every thread is in every sample of a spindump, so the others go by how much they ran.
 * @param {FlameView} view
 */
function flameAddThreads(view) {
  const threads = [...flameThreads(view.profile.stacks)].map(([title, stacks]) => ({ title, ...flameThreadWork(view, stacks) }));
  if (threads.length < 2) return;
  const select = make(view.parts.controls, "select", "flame-threads");
  select.setAttribute("aria-label", "Thread");
  /** @type {(string | null)[]} */
  const titles = [];
  /** @type {(parent: HTMLElement, title: string, figure: string) => void} */
  const add = (parent, title, figure) => {
    make(parent, "option", "", flameShortName(title, FLAME_TABLE_LETTERS) + (figure ? ` (${figure})` : ""));
    titles.push(title);
  };
  const leading = threads.filter(({ title }, at) => !at || title === view.thread);
  for (const { title, busy } of leading) add(select, title, busy ? flameAmount(view, busy) : "idle");
  const others = threads.filter((thread) => !leading.includes(thread)).sort((a, b) => b.running - a.running);
  for (const [state, label] of Object.entries(FLAME_THREAD_GROUPS)) {
    const members = others.filter((thread) => thread.state === state);
    if (!members.length) continue;
    const group = make(select, "optgroup");
    group.label = label;
    for (const { title, running } of members) add(group, title, state === "running" ? `busy for ${flameAmount(view, running)}` : "");
  }
  make(select, "option", "", `All ${threads.length} threads`);
  titles.push(null);
  select.selectedIndex = titles.indexOf(view.thread);
  select.onchange = () => {
    view.thread = titles[select.selectedIndex];
    flameChooseStacks(view);
  };
}

/** @param {FlameView} view */
function flameAddIdle(view) {
  if (!view.profile.stacks.some((stack) => stack.idle)) return;
  const label = make(view.parts.controls, "label");
  const box = make(label, "input");
  label.append(" Idle time");
  box.type = "checkbox";
  box.onchange = () => {
    view.showsIdle = box.checked;
    flameChooseStacks(view);
  };
}

/** @param {FlameView} view */
function flameAddControls(view) {
  const { controls, out, matched } = view.parts;
  flameAddSearch(view);
  if (!view.isComparison) flameAddDetail(view);
  flameAddThreads(view);
  flameAddIdle(view);
  out.onclick = () => flameZoomOut(view);
  controls.append(out, matched);
}
