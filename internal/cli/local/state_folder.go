package local

import (
	"context"
	"fmt"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/ledger"
	"meraki-collector/internal/ledger/state"
	"meraki-collector/internal/telemetry"
)

// ClaimStateFolder opens an organization's state for the command run or demo. If the folder
// belongs to the other command, that is an error, and the folder is left as it is.
func ClaimStateFolder(ctx context.Context, dir, orgID string, claimant state.Owner) (*state.Dir, error) {
	store, err := state.OpenDir(dir, orgID)
	if err != nil {
		return nil, err
	}
	owner, err := checkOwner(ctx, dir, store, claimant)
	if err != nil {
		return nil, err
	}
	// A demo's organization is seldom the real one, so the folder's other organizations are checked before one is added.
	if owner == state.NoOwner {
		if err := checkOtherOrganizations(ctx, dir, claimant); err != nil {
			return nil, err
		}
	}
	// Claim returns another owner if another process has claimed the folder since the check.
	owner, err = store.Claim(ctx, claimant)
	if err != nil {
		return nil, err
	}
	if owner != claimant {
		return nil, foreignFolderError(dir, owner, claimant)
	}
	return store, nil
}

func checkOtherOrganizations(ctx context.Context, dir string, claimant state.Owner) error {
	orgIDs, err := state.Organizations(dir)
	if err != nil {
		return err
	}
	for _, orgID := range orgIDs {
		store, err := state.OpenDir(dir, orgID)
		if err != nil {
			return err
		}
		if _, err := checkOwner(ctx, dir, store, claimant); err != nil {
			return err
		}
	}
	return nil
}

// checkOwner returns the owner of a store, which is an error unless it is the claimant or nobody.
func checkOwner(ctx context.Context, dir string, store *state.Dir, claimant state.Owner) (state.Owner, error) {
	owner, err := store.Owner(ctx)
	if err != nil || owner == claimant {
		return owner, err
	}
	if owner != state.NoOwner {
		return owner, foreignFolderError(dir, owner, claimant)
	}
	owner, err = inferOwner(ctx, store)
	if err != nil || owner == claimant || owner == state.NoOwner {
		return owner, err
	}
	return owner, fmt.Errorf("%w (this is judged from its timestamps; if it is wrong, write the word %s in %s)",
		foreignFolderError(dir, owner, claimant), claimant, store.OwnerFile())
}

func foreignFolderError(dir string, owner, claimant state.Owner) error {
	return fmt.Errorf("the state folder %s belongs to %q, and real and simulated state must not mix: "+
		"give %q another folder with --state", dir, owner, claimant)
}

// inferOwner tells who last wrote state that has no owner file, by the clock that it was
// written on. The fast-forward clock stands still while the disk and the network work.
func inferOwner(ctx context.Context, store *state.Dir) (state.Owner, error) {
	stored, err := ledger.Open(ctx, store, nil)
	if err != nil || len(stored.Ticks) == 0 {
		return state.NoOwner, err
	}
	// A real tick opens the token bucket after its scheduled time, because taking the lease takes time.
	// So equal times prove a demo. Unequal ones prove nothing: a demo's tick can start late or meet a 429.
	lastTick := stored.Ticks[len(stored.Ticks)-1]
	if stored.TokenBucket.RateAt.Equal(lastTick) {
		return state.OwnerDemo, nil
	}

	// Between reporting and finishing, a tick commits and sends. A demo's clock then moves
	// only by the pauses between tries at the receiver, which are whole half seconds.
	const pauseStepMillis = 500
	reportedAt := stored.Record(telemetry.OwnSeriesJob, group.OrgKey).PolledAt
	sendingMillis := stored.Finished.UnixMilli() - reportedAt
	if reportedAt == 0 || sendingMillis < 0 || sendingMillis%pauseStepMillis != 0 {
		return state.OwnerRun, nil
	}
	if sendingMillis == 0 {
		return state.OwnerDemo, nil
	}

	// A real receiver can take whole half seconds by chance, but then the file system's clock agrees with the state's.
	committedAt, err := store.CommittedAt()
	if err != nil {
		return state.NoOwner, err
	}
	if committedAt.Sub(stored.Finished).Abs() < time.Second {
		return state.OwnerRun, nil
	}
	return state.OwnerDemo, nil
}
