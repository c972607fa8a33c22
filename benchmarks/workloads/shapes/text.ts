import { csv, dataFlow, source, t } from "rowfuse";

const text = t.string();
const contacts = csv("contacts.csv", {
  id: t.int(),
  given: text,
  family: text,
  email: text,
  street: text,
  phone: text,
});

export default dataFlow("text", [
  source(contacts)
    .filter((row) => !row.email.endsWith(".test"))
    .derive("name", text, (row) => `${row.family.toUpperCase()} ${row.given}`)
    .derive("email", text, (row) => row.email.toLowerCase())
    .derive("area", text, (row) => row.phone.slice(0, 4))
    .select("id", "name", "email", "street", "area")
    .to(csv("out/text.csv")),
]);
