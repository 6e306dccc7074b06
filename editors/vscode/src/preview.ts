// Shows an op's page beside the editor, served by `apidefgen serve`.

import { type ChildProcess, spawn } from "node:child_process";
import * as path from "node:path";
import { createInterface } from "node:readline";
import * as vscode from "vscode";

/** The server's answer to `apidefgen/opPage`. */
export interface OpPage {
  op: string;
  /** The path of the project's apidefgen.yaml. */
  config: string;
  /** The page's address, relative to the site's root. */
  address: string;
}

/** A preview tab and the `serve` process behind it. Closing the tab stops the process. */
export class Preview implements vscode.Disposable {
  isClosed = false;
  private readonly panel: vscode.WebviewPanel;
  private readonly process: ChildProcess;
  private readonly siteUrl: Promise<string>;
  private timesShown = 0;

  constructor(
    program: string,
    readonly config: string,
    log: vscode.OutputChannel,
  ) {
    const where = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, retainContextWhenHidden: true };
    this.panel = vscode.window.createWebviewPanel("apidefgen.preview", "Preview", where, options);
    this.panel.webview.html = "<!doctype html><p>Building the site…</p>";
    this.panel.onDidDispose(() => {
      this.isClosed = true;
      this.process.kill();
    });

    const flags = ["--config", config, "--port", "0", "--hidden"];
    const serve = spawn(program, ["serve", ...flags], { cwd: path.dirname(config) });
    this.process = serve;
    this.siteUrl = new Promise((resolve, reject) => {
      for (const input of [serve.stdout, serve.stderr]) {
        createInterface({ input }).on("line", (line) => {
          log.appendLine(line);
          const url = /^Serving on (http:\S+)/.exec(line)?.[1];
          if (url) resolve(url);
        });
      }
      serve.on("error", reject);
      serve.on("close", () => {
        if (!this.isClosed) reject(new Error("The site could not be built. The log has the errors."));
      });
    });
    serve.on("close", () => this.dispose());
  }

  /** Show a page once the site is being served. Throw an error if `serve` fails to start. */
  async show(page: OpPage): Promise<void> {
    // In a remote window, this forwards the port.
    const site = await vscode.env.asExternalUri(vscode.Uri.parse(await this.siteUrl));
    const url = new URL(vscode.Uri.joinPath(site, page.address).toString(true));
    this.panel.title = `Preview ${page.op}`;
    // VS Code reloads only if the HTML differs, and the reader may have followed a link since.
    this.panel.webview.html = `<!doctype html><!-- ${++this.timesShown} -->
      <meta http-equiv="Content-Security-Policy"
        content="default-src 'none'; style-src 'unsafe-inline'; frame-src ${url.origin}">
      <iframe src="${url.href}" allow="clipboard-write"
        style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0"></iframe>`;
    this.panel.reveal(undefined, true);
  }

  dispose(): void {
    this.panel.dispose();
  }
}
