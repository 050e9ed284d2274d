import { cppLanguage } from "@codemirror/lang-cpp";
import { pythonLanguage } from "@codemirror/lang-python";
import { StreamLanguage } from "@codemirror/language";
import { java, kotlin } from "@codemirror/legacy-modes/mode/clike";
import { go } from "@codemirror/legacy-modes/mode/go";
import { javascript } from "@codemirror/legacy-modes/mode/javascript";
import { pascal } from "@codemirror/legacy-modes/mode/pascal";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { tagHighlighter, tags } from "@lezer/highlight";

// Pupils' usual languages get a full parser, and the others a much smaller tokeniser.
const parsers = new Map(Object.entries({ c: cppLanguage, cpp: cppLanguage, python: pythonLanguage }));
const tokenisers = new Map(Object.entries({ java, kotlin, go, javascript, pascal, rust, bash: shell }));

/** @param {string} family */
export function syntaxOf(family) {
  const tokeniser = tokenisers.get(family);
  return tokeniser ? StreamLanguage.define(tokeniser) : parsers.get(family) || [];
}

/** The classes are those of the listings that the server colours. */
export const colours = tagHighlighter([
  { tag: [tags.keyword, tags.processingInstruction, tags.standard(tags.typeName), tags.bool], class: "keyword" },
  { tag: [tags.string, tags.character], class: "string" },
  { tag: tags.number, class: "literal" },
  { tag: tags.comment, class: "comment" },
]);
