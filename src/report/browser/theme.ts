import { find } from "./dom.js";

/** The theme is the system's until the button is pressed. */
export function startTheme(): void {
  const button = find("#theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const showState = () => button.setAttribute("aria-pressed", String(isDark()));
  showState();
  system.addEventListener("change", showState);
  button.addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    showState();
  });
}
