// Starts the system's Chromium without a window.
import { chromium } from "playwright-core";

export function launchBrowser() {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
}
