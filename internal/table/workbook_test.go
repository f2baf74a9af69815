package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func TestCellsGiveValuesRatherThanTheirDisplay(t *testing.T) {
	const sheet = "Sheet1"
	file := excelize.NewFile()
	format := func(cell, code string) error {
		style, err := file.NewStyle(&excelize.Style{CustomNumFmt: &code})
		return errors.Join(err, file.SetCellStyle(sheet, cell, cell, style))
	}
	day := time.Date(2024, 3, 14, 0, 0, 0, 0, time.UTC)
	err := errors.Join(
		file.SetSheetRow(sheet, "A1", &[]any{1, 1234.567, 0.30000000000000004, true, day, "1.10", 1020300001234, nil, " tall "}),
		format("A1", "000"), format("B1", `#,##0" gold"`), file.SetCellFormula(sheet, "H1", "A1+2"),
		file.SetCellValue(sheet, "A3", "x"), file.MergeCell(sheet, "I1", "I3"),
		file.SetCellFormula(sheet, "A4", "1+1"), file.SetCellValue(sheet, "C4", "y"), file.MergeCell(sheet, "A4", "B4"),
	)
	data, writeErr := file.WriteToBuffer()
	if err = errors.Join(err, writeErr); err != nil {
		t.Fatal(err)
	}
	workbook, err := OpenWorkbook(data.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	got, err := workbook.Rows(sheet)
	want := []Row{
		{Number: 1, Cells: []string{"001", "1234.567", "0.3", "true", "2024-03-14", "1.10", "1020300001234", "3", "tall"}},
		{Number: 3, Cells: []string{"x", "", "", "", "", "", "", "", "tall"}},
		{Number: 4, Cells: []string{"2", "", "y"}},
	}
	if err = errors.Join(err, workbook.Close()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestUnreadableWorkbooks(t *testing.T) {
	var large bytes.Buffer
	archive := zip.NewWriter(&large)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", UncompressedSize64: MaxUnpackedBytes + 1})
	if err = errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	for data, want := range map[string]string{large.String(): "unzips to more than 256 MB", "PK\x03\x04": "not a readable XLSX"} {
		if _, err := OpenWorkbook([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
