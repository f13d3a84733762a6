// The controls' values live in the address, so that Back works and a view can be linked.

const filters = byId("filters");
const controls = [...filters.elements].filter((control) => control.name);
const FILTERS = ["search", "label", "value", "from", "to"];

const choices = () => Object.fromEntries(controls.map((control) => [control.name, control.value]));
const firstValue = (control) => control.options?.[0]?.value ?? "";

function listValues() {
  const { group, value } = filters.elements;
  value.value = "";
  setOptions(value, [["", "all"], ...(legend.groups.length ? valuesInOrder(+group.value) : [])]);
}

function restoreState() {
  const stored = new URLSearchParams(location.hash.slice(1));
  for (const control of controls) {
    control.value = stored.get(control.name) ?? "";
    if (control.selectedIndex < 0) control.selectedIndex = 0;
    if (control.name === "group") listValues();
  }
}

// Typing on in the search box is one step back, not one for each letter.
function storeState(changed) {
  const set = controls.filter((control) => control.value !== firstValue(control));
  const hash = `#${new URLSearchParams(set.map((control) => [control.name, control.value]))}`;
  const typingOn = changed === "search" && history.state === "search";
  if (hash !== (location.hash || "#")) history[typingOn ? "replaceState" : "pushState"](changed, "", hash);
}
