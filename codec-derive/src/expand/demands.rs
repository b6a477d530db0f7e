//! What each field must implement, checked once, so that a mistake is one error that names the field.
//!
//! The impls reach a field's codec through `Own`, `Fixed`, `With`, `Adapted` and `Defaulted`, which compile for any type.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Lifetime, Type};

use super::field::is_dependent;
use super::{chosen_codec, codec_type};
use crate::attributes::Via;
use crate::borrowing::reads_without_lending;
use crate::lints::at;
use crate::model::{Field, Model};
use crate::spelling::{Names, decoded_parts, has_static_argument, has_type_argument, outside_impl, text};

/// A condition, and the error if it is false.
type Demand = (TokenStream, String);

/// For types that depend on no parameter: constants that fail with a message of ours.
pub(super) fn constants(model: &Model) -> TokenStream {
    let mut output = TokenStream::new();
    if let Some(via) = model.attributes.via.as_ref().filter(|_| !model.is_generic()) {
        let name = model.rust_name();
        let demands = of_chosen_codec(&quote!(Self), &name, &via.value, &format!("the type `{name}`"));
        output.extend(constant(model, via.span, demands));
    }
    for field in model.sent_fields().filter(|field| !is_dependent(model, field)) {
        let subject = format!("the field `{}`", field.place);
        let mut demands = match &field.attributes.via {
            Some(via) => of_chosen_codec(field.ty, &text(field.ty), &via.value, &subject),
            None => of_own_codec(model, field, &subject),
        };
        demands.extend(of_packing(model, field));
        output.extend(constant(model, field.ty.span(), demands));
    }
    for field in model.fields().filter(|field| field.needs_default() && !is_dependent(model, field)) {
        output.extend(constant(model, field.ty.span(), vec![of_default(field)]));
    }
    output
}

/// For the others: statements for the `Decode` impl, where the compiler says which bound is missing.
pub(super) fn statements(model: &Model, input: &Lifetime) -> TokenStream {
    let forever = Lifetime::new("'static", Span::call_site());
    let mut output = TokenStream::new();
    if let Some(via) = model.attributes.via.as_ref().filter(|_| model.is_generic()) {
        output.extend(statement("the_type", via.span, &quote!(Self), Some(&via.value), input));
    }
    for field in model.sent_fields().filter(|field| is_dependent(model, field)) {
        let via = field.attributes.via.as_ref().map(|via| &via.value);
        let input = if reads_without_lending(model, field) { &forever } else { input };
        output.extend(statement(&format!("field_{}", field.name), field.ty.span(), field.ty, via, input));
    }
    output
}

fn constant(model: &Model, span: Span, demands: Vec<Demand>) -> TokenStream {
    let checks = demands.into_iter().map(|(holds, message)| {
        let holds = outside_impl(holds, &model.static_type(), model.generics);
        let message = message.replace('{', "{{").replace('}', "}}");
        quote_spanned!(at(span)=> ::core::assert!(#holds, #message);)
    });
    quote!(const _: () = { #(#checks)* };)
}

/// The compiler's error cites the function, so that has the field's name.
fn statement(name: &str, span: Span, ty: &impl ToTokens, via: Option<&Via>, input: &Lifetime) -> TokenStream {
    let name = format_ident!("{name}", span = at(span));
    let (parameters, arguments) = match via.map(codec_type) {
        None => (quote!('de, T: __tuplewire::Decode<'de>), quote!(#input, #ty)),
        Some(None) => (quote!(T: __tuplewire::FixedWidth), quote!(#ty)),
        Some(Some(adapter)) if via.is_some_and(Via::converts) => {
            (quote!(T, A: __tuplewire::Via<T>), quote!(#ty, #adapter))
        }
        Some(Some(codec)) => (quote!(T, C: __tuplewire::CodecFor<T>), quote!(#ty, #codec)),
    };
    quote_spanned!(at(span)=> {
        fn #name<#parameters>() {}
        let _ = #name::<#arguments>;
    })
}

fn of_own_codec(model: &Model, field: &Field, subject: &str) -> Vec<Demand> {
    let ty = field.ty;
    let name = text(ty);
    let ways_out = match Names::within(ty).has_lifetime_of(model.generics) {
        true => {
            "if the type that lacks one is yours, put `#[derive(Codec)]` on it; if not, use an owned type".to_owned()
        }
        false => format!(
            "there are four ways out:\n\
             1. if the type that lacks one is yours, put `#[derive(Codec)]` on it\n\
             2. send it as text or as another type, with `#[codec(via = Text)]` or `via = As<..>` on the field\n\
             3. write a `CodecFor<{name}>` and put `#[codec(with = YourCodec)]` on the field\n\
             4. put `#[codec(serde)]` on the field, to use the slower serde fallback"
        ),
    };
    let generic = match decoded_parts(ty).into_iter().find(|part| has_type_argument(part)) {
        Some(part) => format!(
            "\nif `{}` has the derive already, a type argument lacks what a field needs: a codec, `Display` and \
             `FromStr` for `via = Text`, or the conversions of another adapter",
            text(part)
        ),
        None => String::new(),
    };
    let mut demands = vec![
        (
            quote!(<__tuplewire::Own<#ty>>::WRITES),
            format!("`{name}` has no codec, so {subject} cannot be sent; {ways_out}{generic}"),
        ),
        (
            quote!(<__tuplewire::Own<#ty>>::READS),
            format!(
                "`{name}` has no codec that decodes it, so {subject} cannot be received\n\
                 - of all references, only `&str` and `&[u8]` can borrow from the input; use an owned type or a `Cow`\n\
                 - a type without a size needs a `Box` around it\n\
                 - the keys of a map or set need `Hash` and `Eq`, or `Ord`"
            ),
        ),
    ];
    for part in decoded_parts(ty).into_iter().filter(|part| is_all_static(model, part)) {
        let message = format!(
            "`{}` holds a reference, which cannot borrow from a message for `'static`, so {subject} cannot be \
             received; make that reference a `Cow`, or give `{}` a lifetime to use in place of `'static`",
            text(part),
            model.rust_name(),
        );
        demands.push((quote!(!<__tuplewire::Probe<#part>>::HOLDS_REFERENCE), message));
    }
    demands
}

fn is_all_static(model: &Model, ty: &Type) -> bool {
    let names = Names::within(ty);
    has_static_argument(ty) && !names.has_lifetime_of(model.generics) && !names.has("Self")
}

fn of_chosen_codec(ty: &impl ToTokens, name: &str, via: &Via, subject: &str) -> Vec<Demand> {
    let Some(codec) = codec_type(via) else {
        let message = format!(
            "`#[codec(fixed)]` does not apply to `{name}`, so remove it from {subject}; it applies to integers of 16 \
             to 128 bits, to a `Vec`, boxed slice or array of them, and to an `Option` of any of those"
        );
        return vec![(quote!(<__tuplewire::Fixed<#ty>>::WRITES), message)];
    };
    let chosen = chosen_codec(ty, via);
    let holds = quote!(<#chosen>::WRITES);
    match via {
        Via::With(codec) => {
            let codec = text(codec);
            let inside = match name.split_once('<') {
                Some((container @ ("Option" | "Vec" | "Box"), _)) => {
                    format!(", or put `via = {container}<With<{codec}>>` in its place if it is a codec for the content")
                }
                _ => String::new(),
            };
            let message =
                format!("`{codec}` is not a codec for {subject}; write `impl CodecFor<{name}> for {codec}`{inside}");
            return vec![(holds, message)];
        }
        Via::Adapter(adapter) => return vec![(holds, not_an_adapter(&text(adapter), name, subject))],
        Via::StandIn(stand_in) => return of_stand_in(holds, stand_in, name),
        Via::Serde { .. } | Via::Fixed => {}
    }
    vec![
        (
            quote!(<__tuplewire::With<(), #codec>>::WRITES),
            format!("{subject} has `#[codec(serde)]`; turn on tuplewire's feature `fallback`"),
        ),
        (holds, format!("{subject} has `#[codec(serde)]`; implement `Serialize` and `Deserialize` for `{name}`")),
    ]
}

fn not_an_adapter(adapter: &str, name: &str, subject: &str) -> String {
    format!(
        "`{adapter}` is not an adapter for `{name}`, so {subject} cannot be sent\n\
         - the adapter mirrors the field's shape: an `Option<Url>` takes `Option<Text>`, and `_` leaves a part as it is\n\
         - `Text` needs `Display` and `FromStr`\n\
         - `As<U>` needs `Clone`, a conversion each way, and a codec for `U`\n\
         - the errors of those conversions need `Display`\n\
         - an adapter of your own needs `impl Adapter<YourType> for YourAdapter`"
    )
}

fn of_stand_in(converts: TokenStream, stand_in: &Type, name: &str) -> Vec<Demand> {
    let other = text(stand_in);
    vec![
        (
            quote!(<__tuplewire::Own<#stand_in>>::READS),
            format!("`{other}` has no codec, so it cannot stand in for `{name}`; put `#[derive(Codec)]` on it"),
        ),
        (
            converts,
            format!(
                "`{name}` cannot travel as `{other}`; it needs `Clone`, `impl From<{name}> for {other}`, and \
                 `impl From<{other}> for {name}` or a `TryFrom` whose error has `Display`"
            ),
        ),
    ]
}

fn of_default(field: &Field) -> Demand {
    let ty = field.ty;
    let message = format!(
        "the field `{}` has no default; implement `Default` for `{}`, or name a function that returns one in \
         `#[codec(default = your_function)]`",
        field.place,
        text(ty)
    );
    (quote!(<__tuplewire::Defaulted<#ty>>::HAS_DEFAULT), message)
}

/// A field of a packed struct is written from a copy, unless it is aligned where it lies.
pub(super) fn of_packing(model: &Model, field: &Field) -> Option<Demand> {
    let ty = field.ty;
    let packing = model.packing.as_ref()?;
    let fix = match Names::within(ty).has_type_of(model.generics) {
        true => format!("give `{}` the bound `{}: Copy`", model.rust_name(), text(ty)),
        false => "make it `Copy`".to_owned(),
    };
    let message = format!(
        "the field `{}` may be unaligned, and `{}` is not `Copy`; {fix}, or remove `packed`",
        field.place,
        text(ty)
    );
    Some((quote!(<__tuplewire::Probe<#ty>>::IS_COPY || ::core::mem::align_of::<#ty>() <= #packing), message))
}
