// Package stories tests what happens to requests and resources, from outside: through the API, the pages and git. The server runs in
// the test's process, on recorded plans. See app/testkit/apptest.
package stories
