import { mount } from "svelte";
import App from "./shell/App.svelte";
import "@fontsource-variable/inter/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";

// Otherwise the page is laid out with a fallback font first, and then a second time.
void document.fonts.load('1em "Inter Variable"');
mount(App, { target: document.body });
