// Copies KaTeX from node_modules into static/, where the Go build embeds it.
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const from = "node_modules/katex";
const to = "static/katex";

rmSync(to, { recursive: true, force: true });
// Every browser that runs the pages' scripts reads WOFF2.
cpSync(`${from}/dist/fonts`, `${to}/fonts`, { recursive: true, filter: (path) => !/\.(woff|ttf)$/.test(path) });
cpSync(`${from}/dist/katex.min.js`, `${to}/katex.min.js`);
cpSync(`${from}/LICENSE`, `${to}/LICENSE.txt`);
const css = readFileSync(`${from}/dist/katex.min.css`, "utf8");
writeFileSync(`${to}/katex.min.css`, css.replace(/,url\([^)]*\) format\("(woff|truetype)"\)/g, ""));
