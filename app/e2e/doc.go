// Package e2e tests the built program from outside, with the real engine and the real git. It has each capability once, and what only
// a real process can show, such as signals and memory caps. Files tagged "lab" also need the lab's servers or a browser.
package e2e
