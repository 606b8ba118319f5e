import java.io.*;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.ss.usermodel.*;

public class Driver {
    static final String[] HEADINGS = {"No.", "Customer", "A rather long heading", "Straße", "שלום"};

    static void write(Workbook book, File file) throws IOException {
        Font bold = book.createFont();
        bold.setBold(true);
        bold.setFontHeightInPoints((short) 14);
        CellStyle heading = book.createCellStyle(), turned = book.createCellStyle();
        heading.setFont(bold);
        turned.setRotation((short) 45);
        Sheet sheet = book.createSheet("Orders");
        Row top = sheet.createRow(0);
        for (int column = 0; column < HEADINGS.length; column++) {
            top.createCell(column).setCellValue(HEADINGS[column]);
            top.getCell(column).setCellStyle(column == 3 ? turned : heading);
        }
        for (int i = 1; i <= 50; i++) {
            Row row = sheet.createRow(i);
            row.createCell(0).setCellValue(i * 1234.5);
            row.createCell(1).setCellValue("Wm. " + "il".repeat(i % 17));
        }
        for (int column = 0; column < HEADINGS.length; column++) sheet.autoSizeColumn(column);
        try (var out = new FileOutputStream(file)) {
            book.write(out);
        }
    }

    public static void main(String[] args) throws IOException {
        File file = new File("orders.xls");
        write(new HSSFWorkbook(), file);
        try (Workbook book = WorkbookFactory.create(file)) {
            for (int column = 0; column < HEADINGS.length; column++)
                System.out.println("column " + column + ": " + book.getSheetAt(0).getColumnWidth(column));
        }
    }
}
