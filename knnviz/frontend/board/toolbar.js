// The toolbar above the board: the tools, the class or value of new points, and the history buttons.
import { createClassLabel } from "./class_names.js";
import { createIcon, createMarkerIcon } from "./icons.js";
import { LiveElement, createNumberField } from "./live_element.js";
import { createElement } from "../shared/elements.js";
import { syncClient } from "../sync/sync_client.js";
import { updateToolState, selectClass, getNewPointTarget, getActiveTool, toolState } from "./tools.js";

/** @import {Frame} from "../shared/types.js" */

const TOOL_LABELS = { add: "Add", spray: "Spray", erase: "Erase", relabel: "Relabel", query: "Ask" };
const ICONS = {
  undo: "M9 14 4 9l5-5M4 9h10a6 6 0 0 1 0 12h-3",
  redo: "m15 14 5-5-5-5M20 9H10a6 6 0 0 0 0 12h3",
  clear: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  addClass: "M12 6v12M6 12h12",
};

/**
 * @param {Record<string, string>} attributes
 * @param {() => void} onClick
 * @param {(Node | string)[]} content
 */
function createButton(attributes, onClick, ...content) {
  const element = createElement("button", { type: "button", ...attributes }, ...content);
  element.onclick = onClick;
  return element;
}

/** @param {keyof typeof ICONS} type @param {string} title */
function createCommandButton(type, title) {
  const attributes = { title, "aria-label": title, "data-command": type };
  return createButton(attributes, () => syncClient.send({ type }), createIcon(ICONS[type]));
}

/** @param {string} label @param {Node[]} children */
function createGroup(label, children) {
  return createElement("div", { class: "knn-group", role: "group", "aria-label": label }, ...children);
}

/** The name of the target that `toolState.value` belongs to. */
let valueTargetName = "";

export class ToolbarElement extends LiveElement {
  /** The class slots at the time when "Add a class" was clicked. @type {number[] | null} */
  #previousSlots = null;

  /** @param {Frame} frame */
  getStructureKey({ classes, canEdit, canAddClass, canHoldOut, target, kind }) {
    return [classes, canEdit, canAddClass, canHoldOut, target, kind];
  }

  /** @param {Frame} frame */
  createChildren(frame) {
    const hasNames = frame.canEdit && frame.picture && frame.classes.some(({ name }) => name.length > 2);
    this.parentElement?.classList.toggle("named", Boolean(hasNames));
    const history = [createCommandButton("undo", "Undo"), createCommandButton("redo", "Redo")];
    if (!frame.canEdit || !frame.picture) return [createGroup("History", history)];
    const titles = frame.kind === "classes" ? TOOL_LABELS : { ...TOOL_LABELS, relabel: "Set value" };
    const buttons = Object.entries(titles)
      .filter(([name]) => name !== "relabel" || frame.kind !== "curve")
      .map(([name, title]) => createButton({ "data-tool": name }, () => updateToolState({ name }), title));
    const palette = frame.kind === "classes" ? this.#createClassButtons(frame) : this.#createValueField(frame);
    if (frame.canHoldOut) {
      const toggle = () => updateToolState({ heldOut: !toolState.heldOut });
      const title = "Place new points in the validation set";
      palette.push(createButton({ "data-held": "", title }, toggle, "Held out"));
    }
    history.push(createCommandButton("clear", "Clear the board"));
    return [createGroup("Tool", buttons), createGroup("New points", palette), createGroup("History", history)];
  }

  /** @param {Frame} frame @returns {HTMLElement[]} */
  #createClassButtons(frame) {
    const added = frame.classes.find(({ slot }) => this.#previousSlots?.includes(slot) === false);
    if (added) toolState.slot = added.slot;
    this.#previousSlots = null;
    const buttons = frame.classes.map(({ slot, name }, index) => {
      const attributes = { "data-slot": String(slot), "aria-label": name, title: `${name} (key ${index + 1})` };
      const content = [createMarkerIcon(frame.styles[slot]), createClassLabel(name, frame.classes)];
      return createButton(attributes, () => selectClass(slot), ...content);
    });
    if (!frame.canAddClass) return buttons;
    const add = createCommandButton("addClass", "Add a class");
    add.addEventListener("click", () => (this.#previousSlots = frame.classes.map(({ slot }) => slot)));
    return [...buttons, add];
  }

  /** @param {Frame} frame @returns {HTMLElement[]} */
  #createValueField(frame) {
    if (frame.kind === "curve") return [];
    if (frame.target !== valueTargetName) [toolState.value, valueTargetName] = [frame.usualValue, frame.target];
    const field = createNumberField({ value: toolState.value });
    field.oninput = () => (toolState.value = field.value);
    return [createElement("label", {}, createElement("span", {}, frame.target), field)];
  }

  /** @param {Frame} frame */
  render(frame) {
    for (const element of this.querySelectorAll("button")) {
      const { tool, slot, held, command } = element.dataset;
      if (tool) element.ariaPressed = String(tool === getActiveTool(frame));
      if (slot) element.ariaPressed = String(Number(slot) === getNewPointTarget(frame));
      if (held === "") element.ariaPressed = String(toolState.heldOut);
      if (command === "undo") element.disabled = !frame.canUndo;
      if (command === "redo") element.disabled = !frame.canRedo;
    }
  }
}
