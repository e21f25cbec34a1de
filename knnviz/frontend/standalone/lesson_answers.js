// Parses a typed number, and compares a guess with the accepted range that Python computed.

/** @import {Answer, Guess} from "./lesson_types.js" */

const LITERAL = String.raw`(?:\d+(?:[.,]\d*)?|[.,]\d+|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?)(?:e[-+]?\d+)?`;
const OPERAND = String.raw`(?:√|sqrt) ?\( ?${LITERAL} ?\)|(?:√|sqrt)? ?${LITERAL}`;
const EXPRESSION = new RegExp(String.raw`^([-+]?) ?(${OPERAND})(?: ?/ ?(${OPERAND}))? ?(%?)$`);
const INSTRUCTION = "Type a number, as in 1.5, 7/4 or √2.";

/** Return each value that `operand` can mean: the comma in 1,250 is a decimal mark or a thousands separator.
 * @param {string} operand
 */
function parseOperand(operand) {
  const literal = operand.replace(/√|sqrt|[() ]/g, "");
  const values = [Number(literal.replace(",", "."))];
  if (/^[1-9]\d{0,2}(,\d{3})+(?!\d)/.test(literal)) values.push(Number(literal.replaceAll(",", "")));
  return /√|sqrt/.test(operand) ? values.map(Math.sqrt) : values;
}

/** Return each value in `unit` that `text` can mean. It reads a subset of what lessons/typed_answers.py reads.
 * Throws a SyntaxError with a message for the student.
 * @param {string} text @param {string} unit
 */
export function parseNumber(text, unit) {
  const normalizeText = (/** @type {string} */ raw) => raw.trim().toLowerCase().replace(/[−–]/g, "-").replace(/\s+/g, " ");
  let expression = normalizeText(text);
  if (!expression) throw new SyntaxError(INSTRUCTION);
  const suffix = normalizeText(unit);
  if (suffix && suffix !== "%" && expression.endsWith(suffix)) expression = expression.slice(0, -suffix.length).trim();
  const [, sign, numerator = "NaN", denominator, percentSign] = expression.match(EXPRESSION) ?? [];
  const values = parseOperand(numerator)
    .flatMap((top) => parseOperand(denominator ?? "1").map((bottom) => (sign === "-" ? -top : top) / bottom))
    .filter(Number.isFinite);
  if (!values.length) throw new SyntaxError(`This page cannot read "${text.trim()}". ${INSTRUCTION}`);
  if (suffix !== "%") return values.map((value) => (percentSign ? value / 100 : value));
  return values.map((value) => (denominator && !percentSign && value >= 0 && value <= 1 ? 100 * value : value));
}

/** @param {Answer} answer @param {Guess} guess */
export function isCorrect({ center, radii }, { candidates }) {
  return candidates.some((values) => Math.hypot(...values.map((value, axis) => (value - center[axis]) / radii[axis])) <= 1);
}
