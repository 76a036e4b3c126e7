package preflight

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/go-json-experiment/json"
)

// mustStayUnreserved is the concurrency that Lambda keeps back from reservations.
const mustStayUnreserved = 100

// checkQuota says whether the account can reserve a concurrency of 1 for each new stack.
// It never fails, since the collector also runs without AWS.
func (c *checker) checkQuota(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cfg, err := c.app.AWS(ctx)
	if err != nil {
		return "", quotaNotRead(err)
	}
	if cfg.Region == "" {
		return "", quotaNotRead(errors.New("no AWS region is set"))
	}
	unreserved, err := unreservedConcurrency(ctx, cfg)
	if err != nil {
		return "", quotaNotRead(err)
	}

	room := max(0, unreserved-mustStayUnreserved)
	detail := fmt.Sprintf("Lambda's concurrency quota in %s has room for %d more reservations", cfg.Region, room)
	stacks := max(1, c.members.Total().Organizations)
	if room < stacks {
		return "", warning{fmt.Errorf("%s, and each new stack needs one: give samconfig --parameter ReserveConcurrency=false", detail)}
	}
	return detail, nil
}

func quotaNotRead(cause error) error {
	return notApplicable{fmt.Errorf("the account's Lambda concurrency quota was not read: %w", cause)}
}

// unreservedConcurrency signs one plain request, as the SDK's Lambda client would add far more to the binary.
func unreservedConcurrency(ctx context.Context, cfg aws.Config) (int, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, lambdaEndpoint(cfg)+"/2016-08-19/account-settings", nil)
	if err != nil {
		return 0, err
	}
	identity, err := cfg.Credentials.Retrieve(ctx)
	if err != nil {
		return 0, errors.New("no AWS credentials were found, or they have expired")
	}
	emptyBodyDigest := fmt.Sprintf("%x", sha256.Sum256(nil))
	if err := v4.NewSigner().SignHTTP(ctx, identity, request, emptyBodyDigest, "lambda", cfg.Region, time.Now()); err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("HTTP %d; it needs lambda:GetAccountSettings", response.StatusCode)
	}
	var settings struct {
		AccountLimit struct{ UnreservedConcurrentExecutions *int }
	}
	err = json.UnmarshalRead(io.LimitReader(response.Body, 1<<16), &settings)
	if err != nil || settings.AccountLimit.UnreservedConcurrentExecutions == nil {
		return 0, errors.New("the answer does not hold it")
	}
	return *settings.AccountLimit.UnreservedConcurrentExecutions, nil
}

func lambdaEndpoint(cfg aws.Config) string {
	switch {
	case cfg.BaseEndpoint != nil:
		return strings.TrimRight(*cfg.BaseEndpoint, "/")
	case strings.HasPrefix(cfg.Region, "cn-"):
		return "https://lambda." + cfg.Region + ".amazonaws.com.cn"
	}
	return "https://lambda." + cfg.Region + ".amazonaws.com"
}
