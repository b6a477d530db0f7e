//! Impls for a type that the derive refuses, so that its uses add no errors to the real one.

use proc_macro2::TokenStream;
use quote::quote;

use super::input_lifetime;
use crate::lints::own;
use crate::model::Model;

pub fn refused(model: &Model) -> TokenStream {
    let runtime = crate::runtime(model.attributes.krate.as_ref().map(|path| &path.value));
    let ident = own(model.ident);
    let input = input_lifetime(model);
    let (parameters, arguments, declared) = model.generics.split_for_impl();
    let mut decoding = model.generics.clone();
    decoding.params.insert(0, syn::parse_quote!(#input));
    // A false bound is a compile error, unless it is under a `for<..>` binder.
    decoding.make_where_clause().predicates.push(syn::parse_quote!(for<'__any> Self: ::core::marker::Sized));
    let (parameters_with_input, _, sized) = decoding.split_for_impl();
    quote! {
        impl #parameters #runtime::Codec for #ident #arguments #declared {
            fn describe(_: &mut #runtime::Describer<'_>) -> #runtime::Shape {
                #runtime::never()
            }

            fn write_wire(&self, _: &mut #runtime::Writer<'_>) -> #runtime::Result<()> {
                #runtime::never()
            }
        }

        impl #parameters_with_input #runtime::Decode<#input> for #ident #arguments #sized {
            fn read(_: &mut #runtime::Source<#input, '_>) -> #runtime::Result<Self> {
                #runtime::never()
            }
        }
    }
}
