//go:build lab

package e2e

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// walkthrough is docs/getting-started.md, with names and a port that no other test uses.
type walkthrough struct {
	t      *testing.T
	suffix string
	url    string
	page   string
	home   string
	// output is the file that the page's shell writes to.
	output string
}

func openWalkthrough(t *testing.T) walkthrough {
	t.Helper()
	page, err := os.ReadFile("../../docs/getting-started.md")
	Must(t, err)
	w := walkthrough{
		t: t, suffix: strings.ToLower(rand.Text()[:5]), url: NewServer(t).ChoosePort().URL,
		home: t.TempDir(), output: filepath.Join(t.TempDir(), "output"),
	}
	own := []string{"127.0.0.1:8080", strings.TrimPrefix(w.url, "http://")}
	for _, name := range []string{"acme", "research", "platform-reviewer", "sutler-bot", "sutler-engine"} {
		own = append(own, name, name+w.suffix)
	}
	w.page = strings.NewReplacer(own...).Replace(string(page))
	return w
}

// blocks returns the page's code blocks in that language, in order.
func (w walkthrough) blocks(language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(w.page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// shell is a new shell that stops at the first command that fails. It has what the page's first step would have built and found.
func (w walkthrough) shell(script string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), "bash", "-e", "-o", "pipefail", "-c", script)
	cmd.Env = []string{
		"HOME=" + w.home, "PATH=" + filepath.Dir(Program()) + ":" + os.Getenv("PATH"), "engine=" + EngineProgram(), "MC_UPDATE=off",
		"GIT_AUTHOR_NAME=Admin", "GIT_COMMITTER_NAME=Admin", "EMAIL=admin@lab.test",
	}
	for _, variable := range os.Environ() {
		if strings.HasPrefix(variable, "LAB_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	return cmd
}

// install runs a script that ends by starting the server, and returns what it has printed by then.
func (w walkthrough) install(script string) string {
	w.t.Helper()
	output, err := os.Create(w.output)
	Must(w.t, err)
	cmd := w.shell(script)
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	Must(w.t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // It is killed when the test ends.
	}()
	w.t.Cleanup(func() {
		<-ended
		Must(w.t, output.Close())
		if w.t.Failed() {
			w.t.Logf("the shell printed:\n%s", w.printed())
		}
	})
	Eventually(w.t, "the server starts", func() bool {
		select {
		case <-ended:
			w.t.Fatal("one of the page's commands failed")
		default:
		}
		return strings.Contains(w.printed(), "Sutler is serving")
	})
	return w.printed()
}

func (w walkthrough) printed() string {
	text, err := os.ReadFile(w.output)
	Must(w.t, err)
	return string(text)
}

func (w walkthrough) signIn(t *testing.T, user, password string) browser {
	t.Helper()
	b := openBrowser(t)
	b.do(chromedp.Navigate(w.url))
	b.follow("#sso")
	b.fill("#user_name", user)
	b.fill("#password", password)
	b.follow(`form[action="/user/login"] button`)
	b.follow("#authorize-app")
	return b
}

func TestTheWalkthroughWorksAsItIsWritten(t *testing.T) {
	t.Parallel()
	w := openWalkthrough(t)
	// The first block builds the program, the second has the reader's own servers, and the last comes after the request.
	commands := w.blocks("sh")
	useBucket := commands[len(commands)-1]
	printed := w.install(strings.Join(commands[2:len(commands)-1], "\n"))
	Contains(t, printed, "No faults, and 0 warnings.")

	// The page shortens some lines of the output with an ellipsis.
	promised := slices.Collect(strings.Lines(strings.Join(w.blocks("text"), "")))
	if len(promised) == 0 {
		t.Fatal("the page shows no output")
	}
	for _, line := range promised {
		Contains(t, printed, strings.Split(strings.TrimSpace(line), "…")...)
	}

	password := regexp.MustCompile(`The password of both people is (\w+)`).FindStringSubmatch(printed)[1]
	engineer := w.signIn(t, "research"+w.suffix+"-engineer", password)
	engineer.follow(`a[href="/new/bucket"]`)

	t.Run("the first request is applied", func(t *testing.T) {
		tier.Exhaustive(t)
		engineer.t = t
		engineer.fill("#input-name", "datasets")
		engineer.fill("#input-reason", "To try Sutler")
		engineer.follow("#submit")
		engineer.sees("#waiting-for", "approval")

		reviewer := w.signIn(t, "platform-reviewer"+w.suffix, password)
		reviewer.follow(`nav a[href="/inbox"]`)
		reviewer.follow("a.title")
		reviewer.follow("#approve")
		engineer.sees("main", "s3://research"+w.suffix+"-dev-datasets/hello.txt")

		out, err := w.shell(useBucket).CombinedOutput()
		if err != nil || !strings.HasSuffix(string(out), "hello\n") {
			t.Errorf("using the bucket: %v\n%s", err, out)
		}
	})
}
