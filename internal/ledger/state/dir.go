package state

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockFile     = "lock"
	leaseFile    = "lease"
	manifestFile = "manifest" // the quoted revision, a newline, then the data
	partialFile  = "partial"  // one name is enough: only the lock's holder writes
	chunkPrefix  = "chunk-"   // also keeps keys such as ".." and "nul" ordinary names

	lockPoll = 5 * time.Millisecond
)

// Dir is a Store in a local folder, which several processes may share.
type Dir struct {
	path string
}

// OpenDir returns the store in dir's subfolder for the organization. Nothing is
// created until the first write.
func OpenDir(dir, orgID string) (*Dir, error) {
	if !validKey.MatchString(orgID) || strings.HasPrefix(orgID, ".") {
		return nil, fmt.Errorf("organization id %q cannot name a state folder", orgID)
	}
	d := &Dir{filepath.Join(dir, orgID)}
	for _, path := range []string{dir, d.path} {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, fmt.Errorf("state folder: %w", err)
		case !info.IsDir():
			return nil, fmt.Errorf("state folder %s is a file", path)
		}
	}
	return d, nil
}

// Organizations lists, in order, the organizations that have a manifest under dir.
func Organizations(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("state folder: %w", err)
	}
	var ids []string
	for _, e := range entries {
		if info, err := os.Stat(filepath.Join(dir, e.Name(), manifestFile)); err == nil && info.Mode().IsRegular() {
			ids = append(ids, e.Name())
		}
	}
	return ids, nil
}

// Acquire implements Store.
func (d *Dir) Acquire(ctx context.Context, token string, now, until time.Time) (tookOver bool, err error) {
	err = d.writing(ctx, func() error {
		held, err := d.lease()
		if err != nil {
			return err
		}
		if held.excludes(token, now) {
			return ErrLeaseHeld
		}
		tookOver = held != nil
		data, err := json.Marshal(lease{token, until.UnixMilli()})
		if err != nil {
			return err
		}
		return d.replace(leaseFile, data)
	})
	return tookOver, err
}

// Release implements Store.
func (d *Dir) Release(ctx context.Context, token string) error {
	return d.writing(ctx, func() error {
		held, err := d.lease()
		if err != nil || held == nil || held.Token != token {
			return err
		}
		return os.Remove(d.file(leaseFile))
	})
}

// Manifest implements Store.
func (d *Dir) Manifest(ctx context.Context) (revision string, data []byte, err error) {
	err = d.reading(ctx, func() (err error) {
		revision, data, err = d.manifest()
		return err
	})
	return revision, data, err
}

// Commit implements Store.
func (d *Dir) Commit(ctx context.Context, previous, next string, data []byte) error {
	if err := checkManifest(next, data); err != nil {
		return err
	}
	return d.writing(ctx, func() error {
		stored, _, err := d.manifest()
		if err != nil {
			return err
		}
		if stored != previous && stored != next {
			return ErrConflict
		}
		return d.replace(manifestFile, fmt.Appendf(nil, "%q\n%s", next, data))
	})
}

// PutChunks implements Store. Chunks stay until they are pruned.
func (d *Dir) PutChunks(ctx context.Context, chunks map[string][]byte, _ time.Time) error {
	if err := checkChunks(chunks); err != nil {
		return err
	}
	return d.writing(ctx, func() error {
		for key, data := range chunks {
			if err := d.replace(chunkPrefix+key, data); err != nil {
				return err
			}
		}
		return nil
	})
}

// GetChunks implements Store.
func (d *Dir) GetChunks(ctx context.Context, keys []string) (map[string][]byte, error) {
	if err := checkKeys(keys...); err != nil {
		return nil, err
	}
	found := make(map[string][]byte, len(keys))
	err := d.reading(ctx, func() error {
		for _, key := range keys {
			data, err := os.ReadFile(d.file(chunkPrefix + key))
			if err == nil {
				found[key] = data
			} else if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	})
	return found, err
}

// Prune implements Store.
func (d *Dir) Prune(ctx context.Context, live func(key string) bool) error {
	return d.writing(ctx, func() error {
		entries, err := os.ReadDir(d.path)
		if err != nil {
			return err
		}
		for _, e := range entries {
			if key, ok := strings.CutPrefix(e.Name(), chunkPrefix); ok && !live(key) {
				if err := os.Remove(d.file(e.Name())); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (d *Dir) file(name string) string { return filepath.Join(d.path, name) }

func (d *Dir) lease() (*lease, error) {
	data, err := os.ReadFile(d.file(leaseFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var held lease
	if err := json.Unmarshal(data, &held); err != nil {
		return &lease{}, nil // long expired, or a damaged file would block every tick
	}
	return &held, nil
}

func (d *Dir) manifest() (revision string, data []byte, err error) {
	content, err := os.ReadFile(d.file(manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, nil
	}
	if err != nil {
		return "", nil, err
	}
	line, data, ok := bytes.Cut(content, []byte("\n"))
	revision, err = strconv.Unquote(string(line))
	if !ok || err != nil {
		return "", nil, fmt.Errorf("%s is damaged; delete it to start afresh", d.file(manifestFile))
	}
	return revision, data, nil
}

// writing runs f as the folder's only user.
func (d *Dir) writing(ctx context.Context, f func() error) error {
	if err := os.MkdirAll(d.path, 0o700); err != nil {
		return fmt.Errorf("state folder: %w", err)
	}
	lock := flock.New(d.file(lockFile))
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return fmt.Errorf("lock state folder %s: %w", d.path, err)
	}
	defer lock.Close()
	return f()
}

// reading runs f while nobody writes, because Windows cannot replace a file
// that is open. Without a lock file, nobody has written here yet.
func (d *Dir) reading(ctx context.Context, f func() error) error {
	lock := flock.New(d.file(lockFile), flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryRLockContext(ctx, lockPoll); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("lock state folder %s: %w", d.path, err)
	}
	defer lock.Close()
	return f()
}

// replace leaves either the old content or the new, whenever the process dies.
func (d *Dir) replace(name string, data []byte) error {
	f, err := os.OpenFile(d.file(partialFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), d.file(name))
}
