// What the system must have, how to tell that it has it, and the packages that bring it.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { outputOf } from "../shell.mjs";

/**
 * @typedef {"apt-get" | "dnf" | "pacman"} Manager
 * @typedef {{ name: string, present: () => boolean, packages: Partial<Record<Manager, string>> }} Need
 */

/** @param {string} program */
export function isInstalled(program) {
  return (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));
}

/** @type {(name: string, packages: Need["packages"]) => Need} */
const program = (name, packages) => ({ name, packages, present: () => isInstalled(name) });

/** @type {(name: string, packages: Need["packages"]) => Need} */
const library = (name, packages) => ({ name, packages, present: () => outputOf(["pkg-config", name]) !== undefined });

export const toBuild = [
  program("cc", { "apt-get": "build-essential", dnf: "gcc", pacman: "gcc" }),
  program("pkg-config", { "apt-get": "pkg-config", dnf: "pkgconf-pkg-config", pacman: "pkgconf" }),
  library("webkit2gtk-4.1", {
    "apt-get": "libwebkit2gtk-4.1-dev",
    dnf: "webkit2gtk4.1-devel",
    pacman: "webkit2gtk-4.1",
  }),
  library("dbus-1", { "apt-get": "libdbus-1-dev", dnf: "dbus-devel", pacman: "dbus" }),
];

/** A desktop of its own for each test or measurement. */
export const toRunHeadless = [
  program("Xvfb", { "apt-get": "xvfb", dnf: "xorg-x11-server-Xvfb", pacman: "xorg-server-xvfb" }),
  program("dbus-daemon", { "apt-get": "dbus", dnf: "dbus-daemon", pacman: "dbus" }),
  program("openbox", { "apt-get": "openbox", dnf: "openbox", pacman: "openbox" }),
  program("xdotool", { "apt-get": "xdotool", dnf: "xdotool", pacman: "xdotool" }),
  program("WebKitWebDriver", { "apt-get": "webkit2gtk-driver" }),
];

export const toTest = [
  ...toRunHeadless,
  program("ip", { "apt-get": "iproute2", dnf: "iproute", pacman: "iproute2" }),
  program("ps", { "apt-get": "procps", dnf: "procps-ng", pacman: "procps-ng" }),
  program("unshare", { "apt-get": "util-linux", dnf: "util-linux", pacman: "util-linux" }),
  program("script", { "apt-get": "bsdutils", dnf: "util-linux-script", pacman: "util-linux" }),
  program("git-lfs", { "apt-get": "git-lfs", dnf: "git-lfs", pacman: "git-lfs" }),
];

export const toLint = [program("shellcheck", { "apt-get": "shellcheck", dnf: "ShellCheck", pacman: "shellcheck" })];
