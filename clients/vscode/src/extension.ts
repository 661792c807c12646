// Starts bufd-lsp for MLIR files. The server does all the work; docs/editors.md is the manual.
import { homedir } from "node:os";
import * as vscode from "vscode";
import { LanguageClient, type Middleware } from "vscode-languageclient/node";

const SHOW_MODULE = "bufd.showModule";

let client: LanguageClient | undefined;

// Starts and stops take turns, since settings can change again while one is under way.
let lastTurn = Promise.resolve();

function takeTurn(action: () => Promise<void>): Promise<void> {
  lastTurn = lastTurn.then(action, action);
  return lastTurn;
}

const middleware: Middleware = {
  // A code action names its file. The palette names none, and the editor's title bar gives a Uri.
  executeCommand(command, given: unknown[], next): unknown {
    const file = given[0] ?? vscode.window.activeTextEditor?.document.uri;
    const uri = file instanceof vscode.Uri ? client?.code2ProtocolConverter.asUri(file) : file;
    return next(command, command === SHOW_MODULE ? [uri] : given);
  },
  window: {
    async showDocument({ uri }) {
      await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
        viewColumn: vscode.ViewColumn.Beside,
      });
      return { success: true };
    },
  },
};

async function offerSetting(path: string): Promise<void> {
  const choice = await vscode.window.showErrorMessage(
    `Cannot start '${path}'. Install bufd, or give the path of bufd-lsp in the setting bufd.path.`,
    "Open Settings",
  );
  if (choice) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "bufd.path");
  }
}

async function stop(): Promise<void> {
  const old = client;
  client = undefined;
  if (old?.isRunning()) {
    await old.dispose();
  }
}

// `path` and `fallback` name programs. The manifest gives them the scope "machine", so VS Code
// never takes them from a workspace. The server starts elsewhere, so that no relative path or entry
// of PATH can lead into the workspace either.
async function start(outputChannel: vscode.LogOutputChannel): Promise<void> {
  const settings = () => vscode.workspace.getConfiguration("bufd");
  const path = settings().get<string>("path", "bufd-lsp");
  client = new LanguageClient(
    "bufd",
    { command: path, options: { cwd: homedir() } },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "mlir" })),
      initializationOptions: () => ({
        fallback: settings().get("fallback"),
        pipeline: settings().get("pipeline"),
        flags: settings().get("flags"),
      }),
      middleware,
      outputChannel,
    },
  );
  try {
    await client.start();
  } catch {
    void offerSetting(path);
  }
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("bufd", { log: true });
  const restart = () =>
    takeTurn(async () => {
      await stop();
      await start(output);
    });
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("bufd.restart", restart),
    // The server takes its tool only as it starts, and starting takes no time to speak of.
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("bufd")) {
        await restart();
      }
    }),
  );
  await restart();
}

export function deactivate(): Promise<void> {
  return takeTurn(stop);
}
