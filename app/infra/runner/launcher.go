package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/mod/sumdb/dirhash"
	"golang.org/x/sys/unix"
)

// The engine hashes each provider at every command, which takes seconds for a large one. So once init has verified a provider
// against the lock file, the run gets a two-line launcher in its place. Before each later command Sutler checks that the provider's
// files are still the ones that init read, by inode and by the time of change that only the kernel sets.

// worthALauncher is the size, in bytes, from which hashing a provider takes longer than starting a shell.
const worthALauncher = 8 << 20

// verified is what init checked. It is kept where the engine's user cannot reach it.
type verified struct {
	// Lock is the lock file as init left it.
	Lock []byte `json:"lock"`
	// Stamps are by the provider's directory in the mirror or the cache.
	Stamps map[string]string `json:"stamps"`
}

// installed is a provider's directory.
type installed struct {
	stamp, program string
	size           int64
	changed        time.Time
}

// inspect describes a provider's directory. It fails for one that holds anything but plain files, of which exactly one is the provider.
func inspect(dir string) (installed, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return installed{}, err
	}
	var p installed
	names := []string{"."}
	for _, entry := range entries {
		names = append(names, entry.Name())
		isProgram := strings.HasPrefix(entry.Name(), "terraform-provider-")
		secondProgram := isProgram && p.program != ""
		if !entry.Type().IsRegular() || secondProgram {
			return installed{}, fs.ErrInvalid
		}
		if isProgram {
			p.program = entry.Name()
		}
	}
	if p.program == "" {
		return installed{}, fs.ErrInvalid
	}
	for _, name := range names {
		var stat unix.Stat_t
		if err := unix.Stat(filepath.Join(dir, name), &stat); err != nil {
			return installed{}, err
		}
		if changed := time.Unix(stat.Ctim.Unix()); changed.After(p.changed) {
			p.changed = changed
		}
		p.size += stat.Size
		p.stamp += fmt.Sprintln(name, stat.Dev, stat.Ino, stat.Size, stat.Ctim.Nano())
	}
	return p, nil
}

// useLaunchers puts a launcher in place of each large provider. It leaves to the engine every provider that is small, or was
// unpacked for this run, or was touched since shortly before init began.
func (w *Workspace) useLaunchers(began time.Time) error {
	dir, err := os.OpenRoot(w.dir) // The engine's user may have made links in it.
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	const providers = rootLink + "/.terraform/providers/"
	links, _ := fs.Glob(dir.FS(), providers+"*/*/*/*/*") // HOST/NAMESPACE/TYPE/VERSION/PLATFORM
	if len(links) == 0 {
		return nil
	}
	proof := verified{Stamps: map[string]string{}}
	proof.Lock, err = dir.ReadFile(path.Join(rootLink, lockFile))
	lock, diagnostics := hclwrite.ParseConfig(proof.Lock, lockFile, hcl.InitialPos)
	if err != nil || diagnostics.HasErrors() {
		return nil // The engine will say what is wrong.
	}
	for _, link := range links {
		target, err := dir.Readlink(link)
		if err != nil || !filepath.IsAbs(target) {
			continue
		}
		block := lock.Body().FirstMatchingBlock("provider", []string{path.Dir(path.Dir(strings.TrimPrefix(link, providers)))})
		p, err := inspect(target)
		if err != nil || block == nil {
			continue
		}
		untouched := p.changed.Before(began.Add(-time.Second))
		if p.size < worthALauncher || !untouched {
			continue
		}
		hash, err := w.writeLauncher(dir, link, target, p.program)
		if err != nil {
			return err
		}
		if hash != "" {
			block.Body().SetAttributeValue("hashes", cty.ListVal([]cty.Value{cty.StringVal(hash)}))
			proof.Stamps[target] = p.stamp
		}
	}
	if len(proof.Stamps) == 0 {
		return nil
	}
	text, err := json.Marshal(proof)
	if err != nil {
		return err
	}
	if err := dir.WriteFile(verifiedFile, text, 0o600); err != nil {
		return err
	}
	return dir.WriteFile(path.Join(rootLink, lockFile), lock.Bytes(), 0o600)
}

// writeLauncher replaces the link, and returns the launcher's checksum. That is "" where programs cannot be run from the work directory.
func (w *Workspace) writeLauncher(dir *os.Root, link, target, program string) (string, error) {
	script := "#!/bin/sh\nexec '" + strings.ReplaceAll(filepath.Join(target, program), "'", `'\''`) + `' "$@"` + "\n"
	launcher := path.Join(link, program)
	if err := dir.Remove(link); err != nil {
		return "", err
	}
	if err := writeScript(dir, launcher, script); err != nil {
		return "", err
	}
	if unix.Access("/bin/sh", unix.X_OK) != nil || unix.Access(w.path(launcher), unix.X_OK) != nil {
		if err := dir.RemoveAll(link); err != nil {
			return "", err
		}
		return "", dir.Symlink(target, link)
	}
	return dirhash.Hash1([]string{program}, func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(script)), nil })
}

// writeScript writes a script into a new directory, for every user to run.
func writeScript(dir *os.Root, name, script string) error {
	if err := dir.Mkdir(path.Dir(name), 0o700); err != nil {
		return err
	}
	// A child that is forked while the file is open would keep it from being run.
	syscall.ForkLock.RLock()
	err := dir.WriteFile(name, []byte(script), 0o700)
	syscall.ForkLock.RUnlock()
	if err != nil {
		return err
	}
	if err := dir.Chmod(path.Dir(name), 0o755); err != nil {
		return err
	}
	return dir.Chmod(name, 0o755)
}

// checkProviders returns what init verified, if that is still what the launchers would start. It is zero for a run without launchers.
func (w *Workspace) checkProviders() (proof verified, err error) {
	text, err := os.ReadFile(w.path(verifiedFile))
	if errors.Is(err, fs.ErrNotExist) {
		return proof, nil
	}
	if err != nil {
		return proof, err
	}
	if err := json.Unmarshal(text, &proof); err != nil {
		return proof, err
	}
	for dir, stamp := range proof.Stamps {
		if now, err := inspect(dir); err != nil || now.stamp != stamp {
			return proof, fmt.Errorf("the provider in %s has changed since the engine verified it", dir)
		}
	}
	return proof, nil
}
