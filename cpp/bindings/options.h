// Shows an options struct to Python as an immutable value whose fields are given by keyword.
#pragma once

#include <pybind11/pybind11.h>

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace vseg::bindings {

namespace py = pybind11;

// Sets fields by name. It is no template, so that each struct adds little to compile.
class FieldSetters {
 public:
  using Setter = std::function<void(void* options, py::handle value)>;

  void add(const char* name, Setter setter) { setters_.emplace_back(name, std::move(setter)); }

  void apply(void* options, const py::kwargs& values) const {
    for (const auto& [key, value] : values) {
      const std::string name = py::str(key);
      try {
        setter_of(name)(options, value);
      } catch (const py::cast_error&) {
        throw py::type_error("the option " + name + " cannot be " + std::string(py::repr(value)));
      }
    }
  }

 private:
  const Setter& setter_of(const std::string& name) const {
    for (const auto& [known, setter] : setters_) {
      if (known == name) return setter;
    }
    throw py::type_error("there is no option " + name);
  }

  std::vector<std::pair<std::string, Setter>> setters_;
};

// Binds `Options(**fields)`, `options.replace(**fields)` and a read-only property for each field.
template <class Options>
class OptionsClass {
 public:
  OptionsClass(py::module_ module, const char* name) : class_(module, name) {
    const auto replaced = [setters = setters_](Options options, const py::kwargs& values) {
      setters->apply(&options, values);
      return options;
    };
    class_.def(py::init([replaced](const py::kwargs& values) { return replaced({}, values); }));
    class_.def("replace", replaced);
  }

  template <class Value>
  OptionsClass& field(const char* name, Value Options::* member) {
    class_.def_readonly(name, member);
    setters_->add(name, [member](void* options, py::handle value) {
      static_cast<Options*>(options)->*member = value.cast<Value>();
    });
    return *this;
  }

 private:
  py::class_<Options> class_;
  std::shared_ptr<FieldSetters> setters_ = std::make_shared<FieldSetters>();
};

}  // namespace vseg::bindings
