//! Puts a policy inside the stock engine, by editing its WebAssembly.
//!
//! The engine's core module exports the address of two zero words. When they hold a pointer and a length instead, it
//! takes its policy from there.

use anyhow::{Context, Result, bail, ensure};
use wasm_encoder::{ComponentSectionId, ConstExpr, DataSection, Encode, MemoryType, SectionId};
use wasmparser::{BinaryReader, ExternalKind, FromReader, Operator, SectionLimited};

const SLOT: &str = "ERRWARDEN_BAKED";
const PAGE: u64 = 64 << 10;

/// The component, with this JSON as the origin of its policy.
pub fn bake(component: &[u8], origin: &[u8]) -> Result<Vec<u8>> {
    let mut component = Binary::parse(component)?;
    for (_, section) in component.sections.iter_mut().filter(|(id, _)| *id == ComponentSectionId::CoreModule as u8) {
        let mut module = Binary::parse(section)?;
        if let Some(slot) = module.slot()? {
            module.store(slot, origin)?;
            *section = module.encode();
            return Ok(component.encode());
        }
    }
    bail!("the engine does not export `{SLOT}`")
}

/// A module or a component. Both are a preamble, then sections that each have an id and a length.
struct Binary {
    preamble: Vec<u8>,
    sections: Vec<(u8, Vec<u8>)>,
}

impl Binary {
    fn parse(bytes: &[u8]) -> Result<Self> {
        let mut reader = BinaryReader::new(bytes, 0);
        let mut binary = Self { preamble: reader.read_bytes(8)?.into(), sections: Vec::new() };
        while !reader.eof() {
            let (id, length) = (reader.read_u8()?, reader.read_var_u32()?);
            binary.sections.push((id, reader.read_bytes(length as usize)?.into()));
        }
        Ok(binary)
    }

    fn encode(&self) -> Vec<u8> {
        let mut bytes = self.preamble.clone();
        for (id, section) in &self.sections {
            bytes.push(*id);
            section.encode(&mut bytes);
        }
        bytes
    }

    /// The address of the two words, if this is the module that has them.
    fn slot(&self) -> Result<Option<i32>> {
        let exports = self.items::<wasmparser::Export>(SectionId::Export)?;
        let Some(export) = exports.iter().find(|it| it.name == SLOT && it.kind == ExternalKind::Global) else {
            return Ok(None);
        };
        // The module has no imports, so the index counts only its own globals.
        let globals = self.items::<wasmparser::Global>(SectionId::Global)?;
        let global = globals.get(export.index as usize).context("the slot's global is missing")?;
        match global.init_expr.get_operators_reader().read()? {
            Operator::I32Const { value } => Ok(Some(value)),
            _ => bail!("the slot's address is no constant"),
        }
    }

    /// Places the bytes in new pages at the end of the initial memory, where the allocator never looks.
    fn store(&mut self, slot: i32, bytes: &[u8]) -> Result<()> {
        let [memory] = self.items::<wasmparser::MemoryType>(SectionId::Memory)?[..] else {
            bail!("expected one memory")
        };
        let (address, length) = (i32::try_from(memory.initial * PAGE)?, u32::try_from(bytes.len())?);
        let minimum = memory.initial + u64::from(length).div_ceil(PAGE);
        ensure!(memory.maximum.is_none_or(|maximum| minimum <= maximum), "the policy does not fit in memory");
        let grown =
            MemoryType { minimum, maximum: memory.maximum, memory64: false, shared: false, page_size_log2: None };

        let mut data = DataSection::new();
        for segment in self.items::<wasmparser::Data>(SectionId::Data)? {
            data.raw(&self.section(SectionId::Data).unwrap_or_default()[segment.range]);
        }
        data.active(0, &ConstExpr::i32_const(address), bytes.iter().copied());
        // Segments are written in order, so this one overwrites the zeros.
        data.active(0, &ConstExpr::i32_const(slot), [address.to_le_bytes(), length.to_le_bytes()].concat());

        self.replace(SectionId::Memory, encoded([grown].as_slice()));
        self.replace(SectionId::DataCount, encoded(&data.len()));
        self.replace(SectionId::Data, without_length(&encoded(&data))?.into());
        Ok(())
    }

    fn items<'a, T: FromReader<'a>>(&'a self, id: SectionId) -> Result<Vec<T>> {
        let Some(section) = self.section(id) else { return Ok(Vec::new()) };
        Ok(SectionLimited::new(BinaryReader::new(section, 0))?.into_iter().collect::<Result<_, _>>()?)
    }

    fn section(&self, id: SectionId) -> Option<&[u8]> {
        self.sections.iter().find(|section| section.0 == id as u8).map(|section| section.1.as_slice())
    }

    /// Does nothing if there is no such section.
    fn replace(&mut self, id: SectionId, bytes: Vec<u8>) {
        if let Some(section) = self.sections.iter_mut().find(|section| section.0 == id as u8) {
            section.1 = bytes;
        }
    }
}

fn encoded(value: &(impl Encode + ?Sized)) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}

fn without_length(section: &[u8]) -> Result<&[u8]> {
    let mut reader = BinaryReader::new(section, 0);
    let length = reader.read_var_u32()?;
    Ok(reader.read_bytes(length as usize)?)
}
