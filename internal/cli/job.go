package cli

type jobCommands struct{}
