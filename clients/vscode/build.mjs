// usage: node build.mjs VSIX
// Bundles the extension and packages it. A .vsix is a zip file with two manifests; vsce would write
// them too, but brings some 300 packages with it.
import { build } from "esbuild";
import { Buffer } from "node:buffer";
import { createWriteStream, readdirSync, readFileSync } from "node:fs";
import { argv } from "node:process";
import { pipeline } from "node:stream/promises";
import { ZipFile } from "yazl";
import about from "./package.json" with { type: "json" };

const FILES = ["package.json", "README.md", "language-configuration.json", "mlir.tmLanguage.json"];

const CONTENT_TYPES = `<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".js" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".md" ContentType="text/markdown"/>
  <Default Extension=".txt" ContentType="text/plain"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
`;

const MANIFEST = `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${about.name}" Version="${about.version}" Publisher="${about.publisher}"/>
    <DisplayName>${about.displayName}</DisplayName>
    <Description>${about.description}</Description>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/>
  </Assets>
</PackageManifest>
`;

/**
 * The licences of the packages from which these files come.
 * @param {string[]} paths
 */
function notices(paths) {
  const folders = paths.flatMap((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const texts = [...new Set(folders)].sort().map((folder) => {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (!licence) {
      throw new Error(`${folder} has no licence file`);
    }
    return `${folder}\n\n${readFileSync(`${folder}/${licence}`, "utf8")}`;
  });
  return texts.join("\n\n");
}

const target = argv[2];
if (!target) {
  throw new Error("usage: node build.mjs VSIX");
}
const { metafile, outputFiles } = await build({
  entryPoints: ["src/extension.ts"],
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
  write: false,
});

const zip = new ZipFile();
for (const [name, text] of Object.entries({
  "[Content_Types].xml": CONTENT_TYPES,
  "extension.vsixmanifest": MANIFEST,
  [`extension/${about.main}`]: outputFiles.map((file) => file.text).join(""),
  "extension/NOTICES.txt": notices(Object.keys(metafile.inputs)),
})) {
  zip.addBuffer(Buffer.from(text), name);
}
for (const name of FILES) {
  zip.addFile(name, `extension/${name}`);
}
zip.addFile("../../LICENSE", "extension/LICENSE.txt");
zip.end();
await pipeline(zip.outputStream, createWriteStream(target));
