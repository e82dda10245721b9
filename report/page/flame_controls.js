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

/** @param {FlameView} view */
function flameAddThreads(view) {
  const threads = flameThreads(view.profile.stacks);
  if (threads.size < 2) return;
  const titles = [...threads.keys(), null];
  const select = make(view.parts.controls, "select", "flame-threads");
  select.setAttribute("aria-label", "Thread");
  for (const [title, stacks] of threads) {
    const busy = flameSum(stacks.filter((stack) => !stack.idle));
    select.add(new Option(`${title} (${busy ? flameAmount(view, busy) : "idle"})`));
  }
  select.add(new Option(`All ${threads.size} threads`));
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
