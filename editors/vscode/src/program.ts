// Finds the apidefgen program.

import * as os from "node:os";
import * as path from "node:path";
import type { PythonExtension } from "@vscode/python-extension";
import * as vscode from "vscode";
import which from "which";

const NAME = "apidefgen";

/** The program is not installed, or the setting is wrong. The message says what to do. */
export class ProgramNotFound extends Error {}

/** Return the program's path, or throw ProgramNotFound. */
export async function findProgram(): Promise<string> {
  const configured = vscode.workspace.getConfiguration(NAME).get("path", "").trim();
  if (configured) {
    const program = await which(expand(configured), { nothrow: true });
    if (!program) {
      throw new ProgramNotFound(`The setting apidefgen.path is "${configured}", which is not a program.`);
    }
    return program;
  }
  const environments = [...(await selectedEnvironment()), ...(await projectEnvironments())];
  const folders = environments.flatMap((root) => [path.join(root, "bin"), path.join(root, "Scripts")]);
  const searchPath = [...folders, process.env.PATH].join(path.delimiter);
  const program = await which(NAME, { path: searchPath, nothrow: true });
  if (!program) {
    throw new ProgramNotFound(
      "apidefgen was not found in the selected Python environment, in .venv or on PATH. " +
        'Install it with "pip install ." in a clone of apidefgen, or set apidefgen.path.',
    );
  }
  return program;
}

/** Return the Python extension's API, or undefined if it is not installed or fails to start. */
export async function pythonExtension(): Promise<PythonExtension | undefined> {
  try {
    return await vscode.extensions.getExtension<PythonExtension>("ms-python.python")?.activate();
  } catch {
    return undefined;
  }
}

/** Expand `~` and `${workspaceFolder}`, and resolve a relative path. A bare name is left for PATH. */
function expand(setting: string): string {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();
  const expanded = setting
    .replace(/^~(?=[/\\])/, os.homedir)
    .replace("${workspaceFolder}", () => folder);
  return path.basename(expanded) === expanded ? expanded : path.resolve(folder, expanded);
}

/** Return the root folder of the selected Python environment, as a list of at most one. */
async function selectedEnvironment(): Promise<string[]> {
  const environments = (await pythonExtension())?.environments;
  const active = environments?.getActiveEnvironmentPath(vscode.workspace.workspaceFolders?.[0]);
  const resolved = active && (await environments?.resolveEnvironment(active));
  return resolved ? [resolved.executable.sysPrefix] : [];
}

/** Return the `.venv` paths in the workspace folders, and then those beside each config. */
async function projectEnvironments(): Promise<string[]> {
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const configs = await vscode.workspace.findFiles("**/apidefgen.yaml");
  const projects = configs.map((config) => path.dirname(config.fsPath)).sort();
  return [...folders, ...projects].map((folder) => path.join(folder, ".venv"));
}
