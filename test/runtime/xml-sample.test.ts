import { expect, test } from "vitest";
import { findFiles } from "../../runtime/connectors/input-files.js";
import { tablesOf } from "../../runtime/connectors/xml/sample.js";
import { folderWith } from "../support/folder.js";
import { derivedTables } from "../support/xml-tables.js";

const schemaOf = (body, more = "") => `<s:schema xmlns:s="http://www.w3.org/2001/XMLSchema" ${more}>${body}</s:schema>`;
const orders = `<all xmlns:x="urn:x" day="1"><order id="007"><id>a</id><to><city>Bern</city></to><x:tag>t</x:tag>
  <lines><line>p</line><line>q</line></lines></order><order id="8"><note>a <b>b</b></note></order></all>`;

test("the data gives a table for each element that repeats, and each reads back", async () => {
  const { all, order, line } = await derivedTables(folderWith({ "in.xml": orders }).cwd, "in.xml");
  expect(all.rows).toEqual([{ all_id: "1", day: "1" }]);
  expect(order.options).toMatchObject({ row: "/all/order", id: "order_id", parentId: "all_id" });
  expect(order.rows).toEqual([
    { order_id: "2", all_id: "1", id: "007", id_2: "a", to_city: "Bern", tag: "t", note: null, note_b: null },
    { order_id: "3", all_id: "1", id: "8", id_2: null, to_city: null, tag: null, note: "a b", note_b: "b" },
  ]);
  expect(line.rows).toEqual([
    { order_id: "2", line: "p" },
    { order_id: "2", line: "q" },
  ]);
  expect(line.sampled).toEqual([["p"], ["q"]]);
});

test("a row gives just its table, and must fit some element", async () => {
  const [file] = await findFiles("in.xml", folderWith({ "in.xml": orders }).cwd);
  const tablesAt = (row) => tablesOf(file, { row }, new AbortController());
  const paths = {
    id: "@id",
    id_2: "id",
    to_city: "to/city",
    tag: "{urn:x}tag",
    note: "note//text()",
    note_b: "note/b",
  };
  expect((await tablesAt("order")).map(({ options }) => options)).toEqual([{ row: "order", paths }]);
  await expect(tablesAt("ordr")).rejects.toMatchObject({ code: "missing_element" });
});

test("an inline schema gives the types, and is not data", async () => {
  const schema = schemaOf(`<s:element name="set"><s:complexType><s:choice maxOccurs="unbounded">
    <s:element name="element"><s:complexType><s:sequence><s:element name="n" type="s:short"/>
    <s:element name="at" type="s:dateTime" minOccurs="0"/></s:sequence></s:complexType></s:element>
    </s:choice></s:complexType></s:element>`);
  const { cwd } = folderWith({
    "in.xml": `<set>${schema}<element><n>1</n><at>2024-03-10T02:30:00+01:00</at></element></set>`,
  });
  const { element } = await derivedTables(cwd, "in.xml");
  expect(element.types).toEqual({ n: "t.int(16)", at: "t.timestampOffset().nullable()" });
  expect(element.rows).toEqual([{ n: "1", at: "2024-03-10 02:30:00+01:00" }]);
});

test("an inline schema may use SQL Server's types, describe only the rows, and name no other file", async () => {
  const schema = schemaOf(
    `<s:import schemaLocation="absent.xsd"/><s:element name="row"><s:complexType>
    <s:attribute name="id" type="q:bigint" use="required"/><s:attribute name="name" type="q:nvarchar"/>
    </s:complexType></s:element>`,
    'targetNamespace="urn:rows" xmlns:q="http://schemas.microsoft.com/sqlserver/2004/sqltypes"',
  );
  const { cwd } = folderWith({ "in.xml": `<root>${schema}<row xmlns="urn:rows" id="1"/></root>` });
  expect((await derivedTables(cwd, "in.xml")).row).toMatchObject({
    types: { id: "t.bigint()", name: "t.string().nullable()" },
    rows: [{ id: "1", name: null }],
  });
});

test("a schema's includes, groups, extensions and facets are followed", async () => {
  const { cwd } = folderWith({
    "parts/types.xsd": schemaOf(`<s:simpleType name="money"><s:restriction base="s:decimal"><s:totalDigits value="9"/>
      <s:fractionDigits value="2"/></s:restriction></s:simpleType>
      <s:attributeGroup name="keyed"><s:attribute name="key" type="s:long" use="required"/></s:attributeGroup>
      <s:group name="either"><s:choice><s:element name="a" type="s:date"/><s:element name="b" type="s:boolean"/></s:choice></s:group>
      <s:complexType name="base"><s:group ref="either"/><s:attributeGroup ref="keyed"/></s:complexType>`),
    "main.xsd": schemaOf(
      `<s:include schemaLocation="parts/types.xsd"/><s:element name="item"><s:complexType><s:complexContent>
      <s:extension base="m:base"><s:sequence><s:element name="price" nillable="true"><s:complexType><s:simpleContent>
      <s:extension base="m:money"><s:attribute ref="xml:lang"/></s:extension></s:simpleContent></s:complexType></s:element>
      </s:sequence></s:extension></s:complexContent></s:complexType></s:element>`,
      'targetNamespace="urn:m" xmlns:m="urn:m"',
    ),
  });
  expect((await derivedTables(cwd, "main.xsd")).item.types).toEqual({
    key: "t.bigint()",
    a: "t.date().nullable()",
    b: "t.boolean().nullable()",
    price_lang: "t.string().nullable()",
    price: "t.decimal(11, 2).nullable()",
  });
});

test.each([
  [
    '<s:element name="a"><s:complexType><s:all><s:element ref="a"/></s:all></s:complexType></s:element>',
    "contains itself",
  ],
  ['<s:element name="a" type="absent"/>', "does not define absent"],
  ['<s:element name="other"/>', "declares neither"],
])("a schema that gives no tables says why (%#)", async (body, words) => {
  const { cwd } = folderWith({ "in.xsd": schemaOf(body), "in.xml": "<a>1</a>" });
  await expect(derivedTables(cwd, "in.xml", { xsd: "in.xsd" })).rejects.toThrow(words);
});

test("xsi attributes are not columns, and a plain attribute of such a name is", async () => {
  const document = `<o xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><a xsi:type="T" n="1"/><b type=""/></o>`;
  const { o } = await derivedTables(folderWith({ "in.xml": document }).cwd, "in.xml");
  expect(o.rows).toEqual([{ a_n: "1", b_type: "" }]);
});
