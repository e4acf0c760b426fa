import { mount } from "svelte";
import App from "./App.svelte";
import "@fontsource-variable/inter/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";

// Or the first layout is made with a stand-in, and then again.
void document.fonts.load('1em "Inter Variable"');
mount(App, { target: document.body });
