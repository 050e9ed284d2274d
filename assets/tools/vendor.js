// Builds the browser libraries from node_modules into static/, where the Go build embeds them.
import { buildSync } from "esbuild";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";

function copyKaTeX(from, to) {
  rmSync(to, { recursive: true, force: true });
  // Every browser that runs the pages' scripts reads WOFF2.
  cpSync(`${from}/dist/fonts`, `${to}/fonts`, { recursive: true, filter: (path) => !/\.(woff|ttf)$/.test(path) });
  cpSync(`${from}/dist/katex.min.js`, `${to}/katex.min.js`);
  cpSync(`${from}/LICENSE`, `${to}/LICENSE.txt`);
  const css = readFileSync(`${from}/dist/katex.min.css`, "utf8");
  writeFileSync(`${to}/katex.min.css`, css.replace(/,url\([^)]*\) format\("(woff|truetype)"\)/g, ""));
}

function bundleEditor(to) {
  rmSync(to, { recursive: true, force: true });
  const { metafile } = buildSync({
    entryPoints: ["editor/editor.js"], outdir: to, bundle: true, minify: true, format: "esm", target: "es2018", metafile: true,
  });
  const packages = new Set(Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/g) ?? []));
  const licences = new Set([...packages].map((folder) => readFileSync(`${folder}/LICENSE`, "utf8")));
  writeFileSync(`${to}/LICENSE.txt`, [...licences].join("\n\n"));
}

bundleEditor("static/codemirror");
copyKaTeX("node_modules/katex", "static/katex");
