package state

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
)

const ownerFile = "owner"

// An Owner is the command that a folder's state belongs to.
type Owner string

// The owners. A demo's values and times are invented, so its state must never mix with real state.
const (
	NoOwner   Owner = ""
	OwnerRun  Owner = "run"
	OwnerDemo Owner = "demo"
)

// OwnerFile returns the path of the file that names the owner.
func (d *Dir) OwnerFile() string { return d.file(ownerFile) }

// Owner returns the command that has claimed the folder, or NoOwner.
func (d *Dir) Owner(ctx context.Context) (owner Owner, err error) {
	err = d.reading(ctx, func() (err error) {
		owner, err = d.owner()
		return err
	})
	return owner, err
}

// Claim makes claimant the owner if there is none yet, and returns the owner.
func (d *Dir) Claim(ctx context.Context, claimant Owner) (owner Owner, err error) {
	err = d.writing(ctx, func() (err error) {
		owner, err = d.owner()
		if err != nil || owner != NoOwner {
			return err
		}
		owner = claimant
		return d.replace(ownerFile, []byte(claimant+"\n"))
	})
	return owner, err
}

// CommittedAt returns when the manifest was written, by the file system's clock.
func (d *Dir) CommittedAt() (time.Time, error) {
	info, err := os.Stat(d.file(manifestFile))
	if err != nil {
		return time.Time{}, fmt.Errorf("state folder: %w", err)
	}
	return info.ModTime(), nil
}

func (d *Dir) owner() (Owner, error) {
	content, err := os.ReadFile(d.OwnerFile())
	if errors.Is(err, fs.ErrNotExist) {
		return NoOwner, nil
	}
	if err != nil {
		return NoOwner, fmt.Errorf("state folder: %w", err)
	}
	owner := Owner(strings.TrimSpace(string(content)))
	if owner != OwnerRun && owner != OwnerDemo {
		return NoOwner, fmt.Errorf("%s must hold the word %s or %s", d.OwnerFile(), OwnerRun, OwnerDemo)
	}
	return owner, nil
}
