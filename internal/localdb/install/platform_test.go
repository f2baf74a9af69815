package install

import (
	"strings"
	"testing"
)

func TestArchivePath(t *testing.T) {
	for _, test := range []struct{ goos, goarch, osRelease, want string }{
		{"darwin", "arm64", "", "osx/mongodb-macos-arm64-V.tgz"},
		{"windows", "amd64", "", "windows/mongodb-windows-x86_64-V.zip"},
		{"linux", "amd64", "ID=debian\nVERSION_ID=\"12\"", "linux/mongodb-linux-x86_64-debian12-V.tgz"},
		{"linux", "arm64", "ID=debian\nVERSION_ID=\"12\"", "linux/mongodb-linux-aarch64-ubuntu2204-V.tgz"},
		{"linux", "amd64", "ID=ubuntu\nVERSION_ID=\"24.04\"", "linux/mongodb-linux-x86_64-ubuntu2404-V.tgz"},
		{"linux", "amd64", "ID=rocky\nID_LIKE=\"rhel fedora\"\nVERSION_ID=8.10", "linux/mongodb-linux-x86_64-rhel8-V.tgz"},
		{"linux", "amd64", "ID=ol\nID_LIKE=fedora\nVERSION_ID=8.10", "linux/mongodb-linux-x86_64-rhel8-V.tgz"},
		{"linux", "amd64", "ID=amzn\nID_LIKE=\"centos rhel fedora\"\nVERSION_ID=2", "linux/mongodb-linux-x86_64-amazon2-V.tgz"},
		{"linux", "arm64", "ID=amzn\nID_LIKE=fedora\nVERSION_ID=2023", "linux/mongodb-linux-aarch64-amazon2023-V.tgz"},
		{"linux", "amd64", "ID=sles\nID_LIKE=suse\nVERSION_ID=15.6", "linux/mongodb-linux-x86_64-suse15-V.tgz"},
		{"linux", "amd64", "ID=alpine", ""},
		{"linux", "riscv64", "ID=debian", ""},
	} {
		got, err := archivePath(test.goos, test.goarch, test.osRelease)
		if got != strings.Replace(test.want, "V", archiveVersion, 1) || (err != nil) != (test.want == "") {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}
