package remotewrite

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"meraki-collector/internal/secret"
)

// Credentials are what the receiver may ask for. The first two may be nil.
type Credentials struct {
	Password, BearerToken *secret.Value
	AWS                   func(context.Context) (aws.Config, error)
}

var managedPrometheusHost = regexp.MustCompile(
	`(?:^|\.)aps-workspaces(?:-fips)?\.([a-z0-9-]+)\.(?:vpce\.)?(?:amazonaws\.com(?:\.cn)?|api\.aws)$`)

// managedRegion returns the region of an Amazon Managed Prometheus host, or "".
func managedRegion(host string) string {
	if m := managedPrometheusHost.FindStringSubmatch(strings.ToLower(host)); m != nil {
		return m[1]
	}
	return ""
}

// authorize signs or labels a request, and returns the secret that it used.
func (c *Client) authorize(r *http.Request, body []byte) (used string, err error) {
	ctx := r.Context()
	switch {
	case c.credentials.BearerToken != nil:
		if used, err = c.credentials.BearerToken.Get(ctx); err != nil {
			return "", fmt.Errorf("reading MERAKI_EXPORTER_REMOTE_WRITE__BEARER_TOKEN_SECRET: %w", err)
		}
		r.Header.Set("Authorization", "Bearer "+used)
	case c.credentials.Password != nil:
		if used, err = c.credentials.Password.Get(ctx); err != nil {
			return "", fmt.Errorf("reading MERAKI_EXPORTER_REMOTE_WRITE__PASSWORD_SECRET: %w", err)
		}
		r.SetBasicAuth(c.username, used)
	case c.username != "":
		used = c.username // with no password, the name is a token
		r.SetBasicAuth(used, "")
	case c.region != "":
		cfg, err := c.credentials.AWS(ctx)
		if err != nil {
			return "", fmt.Errorf("loading the AWS settings to sign with: %w", err)
		}
		identity, err := cfg.Credentials.Retrieve(ctx)
		if err != nil {
			return "", fmt.Errorf("finding AWS credentials to sign with: %w", err)
		}
		digest := sha256.Sum256(body)
		// AWS checks the date against its own clock, so this is never the demo's.
		return identity.SessionToken, v4.NewSigner().SignHTTP(ctx, identity, r, hex.EncodeToString(digest[:]), "aps", c.region, time.Now())
	}
	return used, nil
}

// rotated reads a stored credential again after the receiver rejected it, and reports whether it has changed.
func (c *Client) rotated(ctx context.Context, rejected string) bool {
	for _, stored := range []*secret.Value{c.credentials.BearerToken, c.credentials.Password} {
		if stored != nil {
			changed, err := stored.Refresh(ctx, rejected)
			return changed && err == nil
		}
	}
	return false
}
