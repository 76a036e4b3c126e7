// Command bootstrap is the Lambda function.
package main

import (
	"os"
	"strconv"

	"github.com/aws/aws-lambda-go/lambda"

	"meraki-collector/internal/app"
	"meraki-collector/internal/fixture"
)

func main() {
	// The function is killed at its memory size, part of which is the binary and the runtime.
	megabytes, _ := strconv.ParseInt(os.Getenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE"), 10, 64) // 0, and no limit, if unset
	app.LimitMemory(megabytes << 20 * 3 / 4)
	lambda.Start(&app.Handler{OpenFixture: fixture.Open})
}
