// Download and Freeze act on the options that were prepared, so they are offered only while the form shows those.

const form = document.querySelector("form.export");
const prepared = document.getElementById("prepared");

// Compare with the values that the server sent, as a browser may restore other values after Back or a reload.
function isChanged(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.options)
    return (
      field.selectedIndex !==
      Math.max(
        [...field.options].findIndex((each) => each.defaultSelected),
        0,
      )
    );
  return field.value !== field.defaultValue;
}

function update() {
  prepared.hidden = [...form.querySelectorAll("input, select")].some(isChanged);
  document.getElementById("outdated").hidden = !prepared.hidden;
}

if (prepared) {
  form.addEventListener("input", update);
  form.addEventListener("change", update);
  window.addEventListener("pageshow", update);
  update();
}
