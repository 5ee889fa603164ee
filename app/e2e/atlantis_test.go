//go:build lab

package e2e

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	"github.com/sutler-portal/sutler/app/infra/listen"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// needAtlantis skips unless ATLANTIS_BIN names one. Atlantis listens on every interface, so there must be none but loopback.
func needAtlantis(t testing.TB) string {
	t.Helper()
	program := os.Getenv("ATLANTIS_BIN")
	if program == "" {
		t.Skip("ATLANTIS_BIN is not set")
	}
	interfaces, err := net.Interfaces()
	Must(t, err)
	for _, found := range interfaces {
		if found.Flags&net.FlagLoopback == 0 && found.Flags&net.FlagUp != 0 {
			t.Fatalf("Atlantis would listen on %s; run this through .ci/lab-offline", found.Name)
		}
	}
	return program
}

// startAtlantis runs it on the site's repo, under that account. env goes to it and to its engine.
func startAtlantis(t testing.TB, site forgetest.Site, account string, env []string, flags ...string) {
	t.Helper()
	program, dir := needAtlantis(t), t.TempDir()
	l, _, err := listen.Loopback(t.Context(), filepath.Join(dir, "port"))
	Must(t, err)
	Must(t, l.Close())
	_, port, _ := strings.Cut(l.Addr().String(), ":")
	url, distribution := "http://"+l.Addr().String(), strings.Replace(filepath.Base(EngineProgram()), "tofu", "opentofu", 1)
	cmd := exec.CommandContext(context.Background(), program, append([]string{
		"server", "--port=" + port, "--atlantis-url=" + url, "--data-dir=" + dir, "--repo-allowlist=*", "--automerge",
		"--gitea-base-url=" + lab(t, "GITEA"), "--gitea-user=" + site.Login(account), "--default-tf-distribution=" + distribution, "--tf-download=false",
	}, flags...)...)
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.Env = &log, &log, append([]string{
		"PATH=" + filepath.Dir(Program()) + ":" + os.Getenv("PATH"), "HOME=" + dir, "CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true",
		"ATLANTIS_GITEA_TOKEN=" + site.Hand.(*forgetest.Gitea).TokenOf(account, "write:repository", "write:issue", "read:user"), "ATLANTIS_GITEA_WEBHOOK_SECRET=" + HookSecret,
	}, env...)
	Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // It may have ended already.
		if err := cmd.Wait(); t.Failed() {
			t.Logf("Atlantis (%v):\n%s", err, &log)
		}
	})
	Eventually(t, "Atlantis answers", func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", l.Addr().String())
		return err == nil && conn.Close() == nil
	})
	Send(t, http.DefaultClient, "GET", url+"/healthz", nil).Expect(200)
	site.AddHook(url+"/events", HookSecret)
}
