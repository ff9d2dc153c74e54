// Starts one of the system's browsers without a window.
import { chromium, firefox } from "playwright-core";

export function launchBrowser() {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
}

/** This channel speaks WebDriver BiDi, which needs no patched build. */
export function launchFirefox() {
  return firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr" });
}
