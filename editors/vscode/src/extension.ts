// Starts `apidefgen lsp`, which does the work, and registers the commands.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { type OpPage, Preview } from "./preview";
import { findProgram, ProgramNotFound, pythonExtension } from "./program";

// By pattern and not by language, so that files which another extension highlights are checked too.
const DOCUMENTS = ["**/*.pbtxt", "**/apidefgen.yaml", "**/target.yaml"].map((pattern) => ({
  scheme: "file",
  pattern,
}));

let log: vscode.LogOutputChannel;
/** The running server, once it has started. Restarts are chained, so that they never overlap. */
let server: Promise<{ client: LanguageClient; program: string } | undefined> =
  Promise.resolve(undefined);
let preview: Preview | undefined;

export function activate(context: vscode.ExtensionContext): void {
  log = vscode.window.createOutputChannel("apidefgen", { log: true });
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("apidefgen.restart", restart),
    vscode.commands.registerCommand("apidefgen.preview", () => showPreview().catch(showError)),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("apidefgen.path")) restart();
    }),
  );
  const startAndFollowPython = async () => {
    restart();
    const environments = (await pythonExtension())?.environments;
    environments?.onDidChangeActiveEnvironmentPath(restart, undefined, context.subscriptions);
  };
  if (vscode.workspace.isTrusted) {
    void startAndFollowPython();
  } else {
    context.subscriptions.push(vscode.workspace.onDidGrantWorkspaceTrust(startAndFollowPython));
  }
}

export async function deactivate(): Promise<void> {
  preview?.dispose();
  await stop(await server);
}

function restart(): void {
  server = server.then(stop).then(start).catch(showError);
}

async function start(): typeof server {
  // The server loads the libraries that a config lists, which runs their code.
  if (!vscode.workspace.isTrusted) return undefined;
  const program = await findProgram();
  log.info(`Starting ${program}`);
  const client = new LanguageClient(
    "apidefgen",
    { command: program, args: ["lsp"] },
    { documentSelector: DOCUMENTS, outputChannel: log },
  );
  await client.start();
  return { client, program };
}

async function stop(running: Awaited<typeof server>): Promise<void> {
  // A server that has crashed or hangs must not prevent a restart.
  await running?.client.dispose().catch((error) => log.warn(String(error)));
}

async function showPreview(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const running = await server;
  if (!running) throw new Error('apidefgen is not running. Try "apidefgen: Restart Server".');
  if (!editor) throw new Error("Put the cursor in an op to preview its page.");
  const { client, program } = running;
  const page = await client.sendRequest<OpPage>(
    "apidefgen/opPage",
    client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active),
  );
  if (!preview || preview.isClosed || preview.config !== page.config) {
    preview?.dispose();
    preview = new Preview(program, page.config, log);
  }
  await preview.show(page);
}

function showError(error: Error): undefined {
  log.error(error.message);
  const buttons: Record<string, () => void> =
    error instanceof ProgramNotFound
      ? { Retry: restart, "Open Setting": openPathSetting }
      : { "Show Log": () => log.show() };
  void vscode.window
    .showErrorMessage(error.message, ...Object.keys(buttons))
    .then((chosen) => chosen && buttons[chosen]());
}

function openPathSetting(): void {
  // In a remote window, the user's local settings do not have it.
  const command = vscode.env.remoteName ? "openRemoteSettings" : "openSettings";
  void vscode.commands.executeCommand(`workbench.action.${command}`, { query: "apidefgen.path" });
}
