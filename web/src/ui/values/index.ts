export { emptyValue } from "@/model/values";
export { FieldsForm } from "./FieldsForm";
export { ValueEditor } from "./ValueEditor";
export { FieldsView, ValueView } from "./ValueView";
