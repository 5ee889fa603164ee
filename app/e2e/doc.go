// Package e2e tests the built program from outside: through its commands, its pages and its API,
// with the real engine and the real git. Files tagged "lab" also need the lab's servers or a browser.
package e2e
