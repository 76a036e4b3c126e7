// Command bootstrap is the Lambda function.
package main

import (
	"os"
	"runtime/debug"
	"strconv"

	"github.com/aws/aws-lambda-go/lambda"

	"meraki-collector/internal/app"
)

func main() {
	// The function is killed at its memory size, part of which is the binary and the runtime.
	megabytes, err := strconv.ParseInt(os.Getenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE"), 10, 64)
	if err == nil && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(megabytes << 20 * 3 / 4)
	}
	lambda.Start(&app.Handler{})
}
